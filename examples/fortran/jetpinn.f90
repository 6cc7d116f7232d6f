! The part of <jetpinn/jetpinn.h> that solve.f90 uses. Handles are type(c_ptr), strings end in
! c_null_char, and indices count from 0.
module jetpinn
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: jetpinn_device_cpu = 1

  type, bind(c) :: jetpinn_options
    integer(c_size_t) :: size
    integer(c_int) :: device, threads
    type(c_funptr) :: progress, log
    type(c_ptr) :: user_data, folder
    real(c_double) :: checkpoint_seconds
    type(c_ptr) :: start_from
    integer(c_int) :: earlier_run
    type(c_ptr) :: communicator
  end type

  type, bind(c) :: jetpinn_summary
    integer(c_size_t) :: size
    integer(c_int) :: converged
    type(c_ptr) :: ending, explanation
    integer(c_int64_t) :: steps
    real(c_double) :: seconds
  end type

  interface
    type(c_ptr) function jetpinn_last_error() bind(c)
      import
    end function

    integer(c_int) function jetpinn_builder_from_file(file, builder) bind(c)
      import
      character(kind=c_char), intent(in) :: file(*)
      type(c_ptr), intent(out) :: builder
    end function

    integer(c_int) function jetpinn_builder_set(builder, assignment) bind(c)
      import
      type(c_ptr), value :: builder
      character(kind=c_char), intent(in) :: assignment(*)
    end function

    integer(c_int) function jetpinn_builder_build(builder, problem) bind(c)
      import
      type(c_ptr), value :: builder
      type(c_ptr), intent(out) :: problem
    end function

    integer(c_int) function jetpinn_options_init(options, size) bind(c)
      import
      type(jetpinn_options), intent(out) :: options
      integer(c_size_t), value :: size
    end function

    integer(c_int) function jetpinn_solve(problem, options, solution) bind(c)
      import
      type(c_ptr), value :: problem
      type(jetpinn_options), intent(in) :: options
      type(c_ptr), intent(out) :: solution
    end function

    integer(c_int) function jetpinn_solution_summary(solution, summary, size) bind(c)
      import
      type(c_ptr), value :: solution
      type(jetpinn_summary), intent(out) :: summary
      integer(c_size_t), value :: size
    end function

    integer(c_size_t) function jetpinn_solution_axis_count(solution) bind(c)
      import
      type(c_ptr), value :: solution
    end function

    integer(c_size_t) function jetpinn_solution_field_count(solution) bind(c)
      import
      type(c_ptr), value :: solution
    end function

    integer(c_int) function jetpinn_solution_axis(solution, index, name, low, high) bind(c)
      import
      type(c_ptr), value :: solution
      integer(c_size_t), value :: index
      type(c_ptr), intent(out) :: name
      real(c_double), intent(out) :: low, high
    end function

    integer(c_int) function jetpinn_solution_field(solution, index, name) bind(c)
      import
      type(c_ptr), value :: solution
      integer(c_size_t), value :: index
      type(c_ptr), intent(out) :: name
    end function

    integer(c_int) function jetpinn_evaluator_create(solution, count, quantities, threads, &
                                                     evaluator) bind(c)
      import
      type(c_ptr), value :: solution
      integer(c_size_t), value :: count
      type(c_ptr), intent(in) :: quantities(*)
      integer(c_int), value :: threads
      type(c_ptr), intent(out) :: evaluator
    end function

    ! Takes points(axis, point) and gives values(quantity, point).
    integer(c_int) function jetpinn_eval(evaluator, count, points, values) bind(c)
      import
      type(c_ptr), value :: evaluator
      integer(c_size_t), value :: count
      real(c_double), intent(in) :: points(*)
      real(c_double), intent(out) :: values(*)
    end function

    subroutine jetpinn_builder_free(builder) bind(c)
      import
      type(c_ptr), value :: builder
    end subroutine

    subroutine jetpinn_problem_free(problem) bind(c)
      import
      type(c_ptr), value :: problem
    end subroutine

    subroutine jetpinn_solution_free(solution) bind(c)
      import
      type(c_ptr), value :: solution
    end subroutine

    subroutine jetpinn_evaluator_free(evaluator) bind(c)
      import
      type(c_ptr), value :: evaluator
    end subroutine

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! A copy of a string that the library gave.
  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: characters(:)

    call c_f_pointer(address, characters, [strlen(address)])
    allocate (character(size(characters)) :: text)
    text = transfer(characters, text)
  end function

end module
