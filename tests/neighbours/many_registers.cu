// A function that needs more than 64 registers, for relocatable_test.cu.

/// `a + b`, the long way round.
__device__ int costly_sum(int a, int b) {
  constexpr int count = 100;
  unsigned kept[count];
#pragma unroll
  for (int i = 0; i < count; ++i) kept[i] = static_cast<unsigned>(a + i);
  for (int round = 0; round < (b & 3); ++round) {
#pragma unroll
    for (int i = 0; i < count; ++i) kept[i] = kept[i] * kept[(i + 7) % count] + 1;
  }
  unsigned mixed = 0;
#pragma unroll
  for (const unsigned each : kept) mixed ^= each;
  return a < 0 ? static_cast<int>(mixed) : a + b;
}
