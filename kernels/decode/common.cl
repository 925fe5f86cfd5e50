/* What the kernels of decoding share. A team works on one event or one sequence: on a GPU it is a
 * group of scalar work-items, and on a CPU one work-item with vectors. */

#define EPSILON REAL(0x1p-126)
#define JUNK_FLOOR REAL(1e-5) /* of a state's probability, once junk is dropped */
#define MAX_STATES (1 << 2 * MAX_K)

typedef JOIN(REAL_NAME, 4) real4;

#if SEQUENCE_TEAM > 1
#define ON_CHIP local
#define MEMBER ((uint)get_local_id(0))
#define MEET barrier(CLK_LOCAL_MEM_FENCE)
#else
#define ON_CHIP private
#define MEMBER 0u
#define MEET
#endif
#define TEAM_KERNEL(team) kernel __attribute__((reqd_work_group_size(team, 1, 1))) void

/* A vector may overrun a count that is less than LANES, so arrays on chip end in zeros. */
#define FOR_SHARE(i, count, team) for (uint i = MEMBER * LANES; i < (count); i += (team) * LANES)

#if LANES == 1
#define LOAD(from) (*(from))
#define STORE(value, to) (*(to) = (value))
#define FIRST_LANE(x) (x)
#else
#define LOAD(from) JOIN(vload, LANES)(0, from)
#define STORE(value, to) JOIN(vstore, LANES)(value, 0, to)
#define FIRST_LANE(x) (x).s0
#endif

/* Lane l gets array[(i + l)/4]. */
#if LANES == 16
#define SPREAD(type, array, i) vload4(0, (array) + (i) / 4).s0000111122223333
#elif LANES == 8
#define SPREAD(type, array, i) vload2(0, (array) + (i) / 4).s00001111
#else
#define SPREAD(type, array, i) (type)((array)[(i) / 4])
#endif

INLINE real log_of(real x)
{
    return FIRST_LANE(scree_log((vreal)x));
}

INLINE real exp_of(real x)
{
    return FIRST_LANE(scree_exp((vreal)x));
}

/* Combines every lane of every member, in a fixed order. The whole team must call it. */
#if SEQUENCE_TEAM > 1
#define EVENT_REDUCTION(name, combined)                 \
    INLINE real name(ON_CHIP real *scratch, real own)   \
    {                                                   \
        scratch[MEMBER] = own;                          \
        MEET;                                           \
        real a = scratch[0];                            \
        for (uint i = 1; i < EVENT_TEAM; i++) {         \
            real b = scratch[i];                        \
            a = combined;                               \
        }                                               \
        MEET;                                           \
        return a;                                       \
    }
#else
#define EVENT_REDUCTION(name, combined)                 \
    INLINE real name(ON_CHIP real *scratch, vreal own)  \
    {                                                   \
        STORE(own, scratch);                            \
        real a = scratch[0];                            \
        for (uint i = 1; i < LANES; i++) {              \
            real b = scratch[i];                        \
            a = combined;                               \
        }                                               \
        return a;                                       \
    }
#endif

EVENT_REDUCTION(team_sum, a + b)
EVENT_REDUCTION(team_least, b < a ? b : a)
EVENT_REDUCTION(team_greatest, b > a ? b : a)
