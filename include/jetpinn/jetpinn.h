/* The C interface, in C99:
 *
 *   jetpinn_problem* problem = NULL;
 *   jetpinn_solution* solution = NULL;
 *   jetpinn_status status = jetpinn_problem_load("burgers.toml", &problem);
 *   if (status == JETPINN_OK) status = jetpinn_solve(problem, NULL, &solution);
 *   if (status != JETPINN_OK) puts(jetpinn_last_error());
 *
 * A function that makes a handle gives it through its last argument, and NULL on failure. Each
 * handle is freed on its own, in any order, and freeing NULL does nothing. Arguments are copied,
 * and may be NULL only where that is said. Problems, solutions and evaluators can be used from
 * several threads at once. Text is UTF-8, and numbers in text have a decimal point in every locale.
 *
 * A struct with a `size` may grow in later versions; the library touches only `size` bytes of it.
 */

#ifndef JETPINN_JETPINN_H
#define JETPINN_JETPINN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)
/* NOLINTBEGIN(readability-identifier-naming): C has no namespaces. */

typedef enum jetpinn_status {
  JETPINN_OK = 0,
  JETPINN_RUN_ERROR = 1,  /* the device, the disk or the memory failed */
  JETPINN_INPUT_ERROR = 2 /* the problem, a file or an argument is at fault */
} jetpinn_status;

/* The cause of this thread's latest failure, or "". Valid until its next failure. */
const char* jetpinn_last_error(void);
const char* jetpinn_version(void);
/* For text that a function has given through a `char**`. */
void jetpinn_text_free(char* text);

/* Problems */

typedef struct jetpinn_problem jetpinn_problem;
typedef struct jetpinn_builder jetpinn_builder;

jetpinn_status jetpinn_problem_load(const char* file, jetpinn_problem** problem);
/* The problem as understood, in lines of plain text. */
jetpinn_status jetpinn_problem_describe(const jetpinn_problem* problem, char** text);
void jetpinn_problem_free(jetpinn_problem* problem);

/* From TOML, which may be "". The names of files are relative to the working directory. */
jetpinn_status jetpinn_builder_from_text(const char* text, jetpinn_builder** builder);
jetpinn_status jetpinn_builder_from_file(const char* file, jetpinn_builder** builder);
/* Replaces or adds one key, as --set does: "network.width=50" or "domain.x=[0, 1]". */
jetpinn_status jetpinn_builder_set(jetpinn_builder* builder, const char* assignment);
jetpinn_status jetpinn_builder_set_text(jetpinn_builder* builder, const char* key,
                                        const char* text);
jetpinn_status jetpinn_builder_set_number(jetpinn_builder* builder, const char* key, double number);
jetpinn_status jetpinn_builder_set_numbers(jetpinn_builder* builder, const char* key, size_t count,
                                           const double* numbers);
/* Lets the columns stand for the file `name`, wherever the problem names it. Each of `values`
 * points to `rows` numbers, with NaN for an empty cell. */
jetpinn_status jetpinn_builder_provide(jetpinn_builder* builder, const char* name, size_t columns,
                                       const char* const* headings, size_t rows,
                                       const double* const* values);
/* Checks all that was set and provided. */
jetpinn_status jetpinn_builder_build(const jetpinn_builder* builder, jetpinn_problem** problem);
void jetpinn_builder_free(jetpinn_builder* builder);

/* Solving */

typedef struct jetpinn_solution jetpinn_solution;

enum jetpinn_device { JETPINN_DEVICE_AUTO, JETPINN_DEVICE_CPU, JETPINN_DEVICE_CUDA };

/* What to do with a folder that holds an earlier run. */
enum jetpinn_earlier_run { JETPINN_REFUSE, JETPINN_OVERWRITE, JETPINN_RESUME };

typedef struct jetpinn_progress {
  int64_t step;
  double seconds;
  double loss;
  const char* optimizer;
} jetpinn_progress;

/* The callbacks run on the thread that called jetpinn_solve. They must return, and not longjmp. */
typedef struct jetpinn_options {
  size_t size;
  int device;  /* a jetpinn_device */
  int threads; /* on the CPU; 0 takes every core */
  /* Called often. Any result but 0 ends the run, which still gives its solution. */
  int (*progress)(const jetpinn_progress* progress, void* user_data);
  void (*log)(const char* line, void* user_data);
  void* user_data;
  const char* folder; /* gets checkpoints, and then the result */
  double checkpoint_seconds;
  const jetpinn_solution* start_from; /* gives the first weights; its equations may differ */
  int earlier_run;                    /* a jetpinn_earlier_run */
  /* Points to what MPI_Comm_c2f gives. All its ranks then call jetpinn_solve with the same problem,
   * and get the same solution. Only rank 0 has its callbacks called and writes to the folder. */
  const int* communicator;
} jetpinn_options;

/* Sets the defaults, in which every pointer is NULL. `size` is sizeof(jetpinn_options). */
jetpinn_status jetpinn_options_init(jetpinn_options* options, size_t size);

/* `options` may be NULL. A run that ends badly is no failure, so look at its summary. If only
 * saving in the folder fails, the solution is given all the same, so that it can be saved
 * elsewhere. */
jetpinn_status jetpinn_solve(const jetpinn_problem* problem, const jetpinn_options* options,
                             jetpinn_solution** solution);

/* Solutions. The strings that they give live as long as they do. */

typedef struct jetpinn_summary {
  size_t size;
  int converged;
  const char* ending;      /* as in summary.json, such as "out_of_time" */
  const char* explanation; /* why it ended, in plain words */
  int64_t steps;
  double seconds;
} jetpinn_summary;

/* Both fail for a solution that was loaded. `size` is sizeof(jetpinn_summary), and the JSON is that
 * of summary.json, with the losses and errors. */
jetpinn_status jetpinn_solution_summary(const jetpinn_solution* solution, jetpinn_summary* summary,
                                        size_t size);
jetpinn_status jetpinn_solution_summary_json(const jetpinn_solution* solution, char** text);

/* The axes are those of [domain], and then the [parameters]. A count is 0 for NULL. */
size_t jetpinn_solution_axis_count(const jetpinn_solution* solution);
size_t jetpinn_solution_field_count(const jetpinn_solution* solution);
size_t jetpinn_solution_unknown_count(const jetpinn_solution* solution);
/* What is not wanted may be NULL. A standard error is NaN where there is none. */
jetpinn_status jetpinn_solution_axis(const jetpinn_solution* solution, size_t index,
                                     const char** name, double* low, double* high);
jetpinn_status jetpinn_solution_field(const jetpinn_solution* solution, size_t index,
                                      const char** name);
jetpinn_status jetpinn_solution_unknown(const jetpinn_solution* solution, size_t index,
                                        const char** name, double* value, double* standard_error);

/* Refuses a folder that holds a result, unless `overwrite` is not 0. */
jetpinn_status jetpinn_solution_save(const jetpinn_solution* solution, const char* folder,
                                     int overwrite);
/* From a result folder, or from its model.safetensors. */
jetpinn_status jetpinn_solution_load(const char* path, jetpinn_solution** solution);
void jetpinn_solution_free(jetpinn_solution* solution);

/* Evaluation, in double precision on the CPU */

typedef struct jetpinn_evaluator jetpinn_evaluator;

/* Compiles expressions of the solution, such as "u" or "k*u_x". `threads` is the most that one call
 * uses; 0 takes those of the run, or every core for a solution that was loaded. */
jetpinn_status jetpinn_evaluator_create(const jetpinn_solution* solution, size_t count,
                                        const char* const* quantities, int threads,
                                        jetpinn_evaluator** evaluator);
/* Takes [point][axis] and gives [point][quantity], with NaN for a point outside the region or in a
 * time window that was not solved. */
jetpinn_status jetpinn_eval(const jetpinn_evaluator* evaluator, size_t count, const double* points,
                            double* values);
/* Takes columns[axis][point * strides[axis]] and gives [quantity][point]. A stride of 0 repeats one
 * coordinate, and NULL strides are all 1. */
jetpinn_status jetpinn_eval_columns(const jetpinn_evaluator* evaluator, size_t count,
                                    const double* const* columns, const ptrdiff_t* strides,
                                    double* values);
void jetpinn_evaluator_free(jetpinn_evaluator* evaluator);

/* The kernels on their own; <jetpinn/kernels.hpp> explains the names and the arrays' layouts. */

typedef struct jetpinn_jets jetpinn_jets;

enum jetpinn_kind { JETPINN_MLP, JETPINN_GATED, JETPINN_RNN, JETPINN_ANTISYMMETRIC_RNN };
enum jetpinn_activation { JETPINN_TANH, JETPINN_SIN, JETPINN_SILU };
enum jetpinn_precision { JETPINN_F32, JETPINN_F64 };
enum jetpinn_memory { JETPINN_HOST_MEMORY, JETPINN_DEVICE_MEMORY };

typedef struct jetpinn_network {
  size_t size;
  int kind; /* a jetpinn_kind */
  int inputs;
  int outputs; /* at each stage */
  int width;
  int depth;
  int activation; /* a jetpinn_activation */
  int stages;
  double epsilon;
  double gamma;
} jetpinn_network;

/* Sets the defaults. `size` is sizeof(jetpinn_network). */
jetpinn_status jetpinn_network_init(jetpinn_network* network, size_t size);
jetpinn_status jetpinn_network_parameter_count(const jetpinn_network* network, size_t* count);
jetpinn_status jetpinn_network_initial_parameters(const jetpinn_network* network, uint64_t seed,
                                                  double* parameters);

/* `derivatives` is [count][input]: how often to differentiate along each input. `threads` is for
 * host memory, and `stream` is a cudaStream_t or NULL. One thread at a time may use the jets. */
jetpinn_status jetpinn_jets_create(const jetpinn_network* network, size_t count,
                                   const int* derivatives, int precision, int memory, int threads,
                                   void* stream, jetpinn_jets** jets);
/* `count` is that of the points. The suffix must be the jets' precision. */
jetpinn_status jetpinn_jets_evaluate_f32(jetpinn_jets* jets, const float* parameters, size_t count,
                                         const float* points, float* results);
jetpinn_status jetpinn_jets_evaluate_f64(jetpinn_jets* jets, const double* parameters, size_t count,
                                         const double* points, double* results);
/* The gradient, by the parameters, of the sum of adjoints times results. */
jetpinn_status jetpinn_jets_gradient_f32(jetpinn_jets* jets, const float* parameters, size_t count,
                                         const float* points, const float* adjoints,
                                         float* gradient);
jetpinn_status jetpinn_jets_gradient_f64(jetpinn_jets* jets, const double* parameters, size_t count,
                                         const double* points, const double* adjoints,
                                         double* gradient);
void jetpinn_jets_free(jetpinn_jets* jets);

/* NOLINTEND(readability-identifier-naming) */
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
