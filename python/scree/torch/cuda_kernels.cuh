/* The kernels around an emitted loss named f. _cuda.py defines, before this:
 *   real, Y, T         the types of the arithmetic, and of the elements of y and t in memory
 *   WIDEN_Y, WIDEN_T   how each becomes a real
 *   PARAMS             how many there are, or 1
 *   BLOCK, TEAM        the threads of a block, and of a row; TEAM is 0 for a loss by element
 *   TILE, SPAN         the elements that a block takes, in `forward` and in `total`
 *   EACH, SLOPE        whether each element's loss is wanted, and the derivatives
 *   LABELS             whether t holds a class for each row
 * Every sum has a fixed order, so a result repeats bit for bit. */

#define WARP 32
#define ALL_LANES 0xffffffffu

struct job {
    const Y *y;
    const T *t;
    real *losses; /* of each row or element, or else of each block */
    real *slope;  /* times `factor` */
    real *exchange;
    size_t count, columns;
    real factor, params[PARAMS];
};

__device__ inline float from_half(unsigned short bits)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

__device__ inline float from_bfloat16(unsigned short bits)
{
    return __uint_as_float((unsigned)bits << 16);
}

struct add {
    template <class R> __device__ static R join(R a, R b) { return a + b; }
    __device__ static real identity() { return 0; }
};

/* Joins the parts of each `threads` neighbours, a power of two, and gives all of them the result.
 * More than a warp must be the whole block. */
template <class Op, int threads, class R> __device__ R join_threads(R part)
{
    for (int gap = (threads < WARP ? threads : WARP) / 2; gap; gap /= 2)
        part = Op::join(part, __shfl_xor_sync(ALL_LANES, part, gap));
    if (threads > WARP) {
        const int warps = (threads + WARP - 1) / WARP;
        __shared__ R of_warp[warps];
        if (threadIdx.x % WARP == 0)
            of_warp[threadIdx.x / WARP] = part;
        __syncthreads();
        part = of_warp[threadIdx.x % warps];
        __syncthreads();
        for (int gap = warps / 2; gap; gap /= 2)
            part = Op::join(part, __shfl_xor_sync(ALL_LANES, part, gap));
    }
    return part;
}

#define PACK 4

template <class E> struct alignas(PACK * sizeof(E) < 16 ? PACK * sizeof(E) : 16) pack {
    E at[PACK];
};

#if TEAM == 0

#define ROUNDS (TILE / BLOCK / PACK)

__device__ inline real one_element(const job &j, Y y, T t, real *loss, real *slope)
{
    const real wide_y = WIDEN_Y(y), wide_t = WIDEN_T(t);
    *loss = f_element(&wide_y, &wide_t, j.params, slope);
    *slope *= j.factor;
    return *loss;
}

/* All the loads come first, so that they are in flight together. */
__device__ inline real whole_tile(const job &j, size_t first)
{
    pack<Y> y[ROUNDS];
    pack<T> t[ROUNDS];
    real sum = 0;
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        y[round] = ((const pack<Y> *)(j.y + first))[round * BLOCK];
        t[round] = ((const pack<T> *)(j.t + first))[round * BLOCK];
    }
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
        pack<real> loss, slope;
#pragma unroll
        for (int k = 0; k < PACK; k++)
            sum += one_element(j, y[round].at[k], t[round].at[k], &loss.at[k], &slope.at[k]);
        if (EACH)
            ((pack<real> *)(j.losses + first))[round * BLOCK] = loss;
        if (SLOPE)
            ((pack<real> *)(j.slope + first))[round * BLOCK] = slope;
    }
    return sum;
}

/* For the last tile, and for views that are not aligned. */
__device__ inline real any_tile(const job &j, size_t first)
{
    real sum = 0;
#pragma unroll 1
    for (size_t at = first + threadIdx.x; at < first + TILE && at < j.count; at += BLOCK) {
        real loss, slope;
        sum += one_element(j, j.y[at], j.t[at], &loss, &slope);
        if (EACH)
            j.losses[at] = loss;
        if (SLOPE)
            j.slope[at] = slope;
    }
    return sum;
}

extern "C" __global__ void __launch_bounds__(BLOCK) forward(const job j)
{
    const size_t first = (size_t)blockIdx.x * TILE;
    const bool aligned = (size_t)j.y % alignof(pack<Y>) == 0 && (size_t)j.t % alignof(pack<T>) == 0;
    real sum = aligned && first + TILE <= j.count ? whole_tile(j, first + threadIdx.x * PACK)
                                                  : any_tile(j, first);
    if (!EACH) {
        sum = join_threads<add, BLOCK>(sum);
        if (threadIdx.x == 0)
            j.losses[blockIdx.x] = sum;
    }
}

#else

#define BLOCKS ((TEAM + BLOCK - 1) / BLOCK) /* of a team */

struct multiply {
    __device__ static real join(real a, real b) { return a * b; }
    __device__ static real identity() { return 1; }
};

struct least {
    __device__ static real join(real a, real b) { return a < b || a != a ? a : b; }
    __device__ static real identity() { return INFINITY; }
};

struct greatest {
    __device__ static real join(real a, real b) { return a > b || a != a ? a : b; }
    __device__ static real identity() { return -INFINITY; }
};

/* The threads of one row. Several blocks meet in `exchange`, which starts as zeros: a count of
 * arrivals, then two sets of parts, used in turn. A cooperative launch runs them all at once. */
struct team {
    enum { size = TEAM };
    int member;
    real factor;
    volatile real *exchange;
    unsigned meetings;

    template <class Op> __device__ real join(real part)
    {
        part = join_threads<Op, (TEAM < BLOCK ? TEAM : BLOCK)>(part);
        if (BLOCKS == 1)
            return part;
        volatile real *parts = exchange + 1 + meetings % 2 * BLOCKS;
        meetings++;
        if (threadIdx.x == 0) {
            parts[member / BLOCK] = part;
            __threadfence();
            atomicAdd((unsigned *)exchange, 1);
            while (*(volatile unsigned *)exchange < meetings * BLOCKS) {
            }
            __threadfence();
        }
        __syncthreads();
        return join_threads<Op, BLOCK>(threadIdx.x < BLOCKS ? parts[threadIdx.x] : Op::identity());
    }

    friend __device__ int team_first(team &t, int i) { return i + ((t.member - i) & (TEAM - 1)); }
    friend __device__ bool team_owns(team &t, int i) { return (i & (TEAM - 1)) == t.member; }
    friend __device__ real team_sum(team &t, real a) { return t.join<add>(a); }
    friend __device__ real team_prod(team &t, real a) { return t.join<multiply>(a); }
    friend __device__ real team_least(team &t, real a) { return t.join<least>(a); }
    friend __device__ real team_greatest(team &t, real a) { return t.join<greatest>(a); }
    friend __device__ real team_scaled(team &t, real a) { return t.factor * a; }
};

struct outputs {
    const Y *row;
    __device__ real operator[](int i) const { return WIDEN_Y(__ldg(row + i)); }
};

struct targets {
    const T *row;
    int label;
    __device__ real operator[](int i) const { return LABELS ? i == label : WIDEN_T(__ldg(row + i)); }
};

/* Without SLOPE nothing is kept, so the compiler drops the work. */
struct slopes {
    real *row, unread;
    __device__ real &operator[](int i) { return SLOPE ? row[i] : unread; }
};

extern "C" __global__ void __launch_bounds__(BLOCK) forward(const job j)
{
    const size_t thread = (size_t)blockIdx.x * BLOCK + threadIdx.x;
    const size_t row = thread / TEAM, first = row * j.columns;
    if (row >= j.count)
        return;
    const long long label = LABELS ? (long long)j.t[row] : 0;
    const bool known = label >= 0 && label < (long long)j.columns;
    const team members = { (int)(thread % TEAM), known ? j.factor : (real)NAN,
                           j.exchange + row * (1 + 2 * BLOCKS), 0 };
    const real loss = f_row(outputs{ j.y + first }, targets{ j.t + first, (int)label }, j.params,
                            slopes{ j.slope + first, 0 }, (int)j.columns, members);
    if (members.member == 0)
        j.losses[row] = known ? loss : (real)NAN;
}

#endif

#define TOTAL_BLOCK 1024

struct totalling {
    const real *parts;
    real *totals; /* of each block */
    size_t count;
    double factor;
};

extern "C" __global__ void __launch_bounds__(TOTAL_BLOCK) total(const totalling j)
{
    const size_t first = (size_t)blockIdx.x * SPAN + threadIdx.x;
    double sum = 0;
#pragma unroll
    for (int k = 0; k < SPAN; k += TOTAL_BLOCK)
        sum += first + k < j.count ? j.parts[first + k] : 0;
    sum = join_threads<add, TOTAL_BLOCK>(sum);
    if (threadIdx.x == 0)
        j.totals[blockIdx.x] = (real)(sum * j.factor);
}

struct scaling {
    real *slope;
    const real *upstream;
    size_t count;
};

/* The usual upstream gradient is 1, which the host cannot see without waiting. */
extern "C" __global__ void __launch_bounds__(TOTAL_BLOCK) scale(const scaling j)
{
    const real factor = *j.upstream;
    if (factor == 1)
        return;
    const size_t thread = (size_t)blockIdx.x * blockDim.x + threadIdx.x, packs = j.count / PACK;
    for (size_t at = thread; at < packs; at += (size_t)gridDim.x * blockDim.x) {
        pack<real> slope = ((pack<real> *)j.slope)[at];
        for (int k = 0; k < PACK; k++)
            slope.at[k] *= factor;
        ((pack<real> *)j.slope)[at] = slope;
    }
    if (thread < j.count % PACK)
        j.slope[packs * PACK + thread] *= factor;
}
