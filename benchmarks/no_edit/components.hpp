// The connected components of a random graph.
#pragma once

/// Returns how many there are.
int count_components(int vertex_count);
