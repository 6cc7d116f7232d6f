#include "report/mesh/vtk_xml.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstdint>

#include "report/markup/markup.hpp"

namespace jetpinn::report {
namespace {

std::string opening(const char* type) {
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<VTKFile type=\"{}\" version=\"1.0\" byte_order=\"{}\" header_type=\"UInt64\">\n",
      type, std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian");
}

/// Without compression, the count of bytes and the bytes are one run of base64.
template <class T>
std::string data_array(const char* type, const std::string& name, const std::vector<T>& values,
                       const std::string& attributes = "") {
  const std::uint64_t size = values.size() * sizeof(T);
  std::string bytes(reinterpret_cast<const char*>(&size), sizeof size);
  bytes.append(reinterpret_cast<const char*>(values.data()), size);
  return fmt::format("<DataArray type=\"{}\" Name=\"{}\"{} format=\"binary\">", type, escaped(name),
                     attributes) +
         base64(bytes) + "</DataArray>\n";
}

}  // namespace

VtuWriter::VtuWriter(const Mesh& mesh, const std::string& comment)
    : comment_("<!-- " + escaped(comment) + " -->\n"),
      piece_(fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n",
                         mesh.vertices.size(), mesh.cells.size())) {
  piece_ += data_array("Float64", "Points", mesh.vertices, " NumberOfComponents=\"3\"");
  piece_ += "</Points>\n<Cells>\n";
  piece_ += data_array("Int32", "connectivity", mesh.corners);
  piece_ += data_array("Int32", "offsets", mesh.ends);
  piece_ += data_array("UInt8", "types", mesh.cells);
  piece_ += "</Cells>\n";
}

std::string VtuWriter::file(const std::vector<NamedValues>& at_vertices,
                            const std::vector<NamedValues>& of_whole) const {
  std::string text = opening("UnstructuredGrid") + comment_ + "<UnstructuredGrid>\n<FieldData>\n";
  for (const NamedValues& array : of_whole) {
    text += data_array("Float64", array.name, array.values,
                       fmt::format(" NumberOfTuples=\"{}\"", array.values.size()));
  }
  text += "</FieldData>\n";
  text += piece_;
  text += fmt::format("<PointData Scalars=\"{}\">\n", escaped(at_vertices.front().name));
  for (const NamedValues& array : at_vertices) {
    text += data_array("Float64", array.name, array.values);
  }
  text += "</PointData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n";
  return text;
}

std::string pvd_file(const std::vector<std::string>& files, const std::vector<double>& times) {
  std::string text = opening("Collection") + "<Collection>\n";
  for (std::size_t k = 0; k < files.size(); ++k) {
    text += fmt::format("<DataSet timestep=\"{}\" part=\"0\" file=\"{}\"/>\n", times[k],
                        escaped(files[k]));
  }
  return text + "</Collection>\n</VTKFile>\n";
}

}  // namespace jetpinn::report
