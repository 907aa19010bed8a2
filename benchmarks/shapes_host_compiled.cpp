#include "shapes.hpp"

namespace {

const bench::group shapes_host_compiled("shapes_host_compiled", bench::compare_shapes);

}  // namespace
