#include "binding.hpp"
#include "jetpinn/info.hpp"

namespace jetpinn::python {
namespace {

template <class Error>
void translate(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetObject(static_cast<PyObject*>(type), lenient_str(error.what()).ptr());
  }
}

template <class Error>
void bind_error(nb::module_& module, const std::string& name, PyObject* base, const char* doc) {
  PyObject* type = PyErr_NewExceptionWithDoc(("jetpinn." + name).c_str(), doc, base, nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr(name.c_str()) = nb::handle(type);
  nb::register_exception_translator(translate<Error>, type);
}

nb::dict info_dict() {
  const Info machine = info();
  nb::dict result;
  result["version"] = machine.version;
  result["cores"] = machine.cores;
  result["instruction_set"] = machine.instruction_set;
  result["blas"] = machine.blas;
  result["gpus"] = machine.gpus;
  result["why_no_gpu"] = machine.why_no_gpu;
  result["has_mpi"] = machine.has_mpi;
  return result;
}

void bind_all(nb::module_& module) {
  // A notebook or a daemon thread may well hold a solution when the interpreter ends.
  nb::set_leak_warnings(false);
  bind_error<InputError>(module, "InputError", PyExc_ValueError,
                         "The input is at fault, and nothing was trained.");
  bind_error<RunError>(module, "RunError", PyExc_RuntimeError,
                       "Something failed while running: the device, the disk or the arithmetic.");
  module.def("version", version);
  module.def("info", info_dict, "The version, cores, instruction set, BLAS, GPUs and MPI.");
  bind_problem(module);
  bind_solution(module);
  bind_run(module);
  bind_kernels(module);
}

}  // namespace

nb::str lenient_str(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

}  // namespace jetpinn::python

NB_MODULE(_core, module) { jetpinn::python::bind_all(module); }
