#include "launch/slice.h"

#include <math.h>

size_t next_slice(size_t done, double seconds, size_t most)
{
    double growth =
        seconds * MAX_SLICE_GROWTH > SLICE_SECONDS ? SLICE_SECONDS / seconds : MAX_SLICE_GROWTH;
    return (size_t)fmax(1, fmin((double)done * growth, (double)most));
}
