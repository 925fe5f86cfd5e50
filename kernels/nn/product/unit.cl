/* A GPU's share of a product. A squad of 32 work-items computes units of 16 rows by 8 packs, and
 * each member holds four packs of a unit. Only the tensor cores need a squad to be a warp.
 *
 * Where the lines of the second operand run along the depth, lane l of pack p is its line p + 8 l. */

#define SQUAD 32
#define UNIT_ROWS 16
#define MEMBER (WORK_ITEM % SQUAD)
#define FOR_UNITS(u, w) \
    UNROLL for (int u = 0; u < UNITS_DOWN; u++) UNROLL for (int w = 0; w < UNITS_ACROSS; w++)
#define FOR_FOUR(i) UNROLL for (int i = 0; i < 4; i++)

#if MATH == MATH_F32

#define DEPTH_STEP 4

/* Neighbours share what they load from one operand, and next neighbours from the other. */
INLINE uint unit_row(uint i)
{
    return 4 * (MEMBER % 2 + MEMBER / 16 * 2) + i;
}

INLINE uint unit_pack(uint i, bool along_depth)
{
    return MEMBER / 2 % 8;
}

#define first_depth() 0
#define loaded_pack(along_depth) unit_pack(0, along_depth)

#else

/* mma.sync fixes which member holds what, but rows, columns and depths may be renumbered. These
 * numberings make every load a vector, and free of bank conflicts. */
#define DEPTH_STEP 16

INLINE uint pack_of_column(uint column, bool along_depth)
{
    return along_depth ? column % 4 * 2 + column / 4 : column;
}

INLINE uint unit_row(uint i)
{
    return MEMBER / 4 * 2 + i / 2;
}

INLINE uint unit_pack(uint i, bool along_depth)
{
    return pack_of_column(MEMBER % 4 * 2 + i % 2, along_depth);
}

#define first_depth() (MEMBER % 4 * 2)
#define loaded_pack(along_depth) pack_of_column(MEMBER / 4, along_depth)

#if MATH == MATH_TF32

/* The tensor cores drop the low bits. This factor adds half of the last place on average, keeps what
 * is exact, and moves the number to the register that they need, all in one instruction. */
INLINE uint to_tf32(float x)
{
    return as_uint(x * (1 + 0x1.7p-12f));
}

#define MMA "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
#define MMA_ROUNDS 2
#define FIRST_OPERAND(a, h) (uint4)(to_tf32(a[h].x), to_tf32(a[h].y), to_tf32(a[h].z), to_tf32(a[h].w))
#define SECOND_OPERAND(b, h, lane) (uint2)(to_tf32(b[2 * h].lane), to_tf32(b[2 * h + 1].lane))

#else

INLINE uint to_bf16(float low, float high)
{
    uint bits;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
    return bits;
}

#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
#define MMA_ROUNDS 1
#define FIRST_OPERAND(a, h) \
    (uint4)(to_bf16(a[0].x, a[0].z), to_bf16(a[0].y, a[0].w), to_bf16(a[1].x, a[1].z), to_bf16(a[1].y, a[1].w))
#define SECOND_OPERAND(b, h, lane) (uint2)(to_bf16(b[0].lane, b[1].lane), to_bf16(b[2].lane, b[3].lane))

#endif

#define MMA_LANE(lane)                                                                      \
    {                                                                                       \
        const uint2 second = SECOND_OPERAND(b, h, lane);                                    \
        float c0 = sum[0].lane, c1 = sum[1].lane, c2 = sum[2].lane, c3 = sum[3].lane;       \
        asm volatile(MMA " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"           \
                     : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)                               \
                     : "r"(first.x), "r"(first.y), "r"(first.z), "r"(first.w),              \
                       "r"(second.x), "r"(second.y));                                       \
        sum[0].lane = c0, sum[1].lane = c1, sum[2].lane = c2, sum[3].lane = c3;             \
    }

/* a[h] is two rows at one depth and then at the next, and b[2 h] and b[2 h + 1] are those depths. */
INLINE void multiply_on_tensor_cores(vreal sum[4], const vreal a[2], const vreal b[4])
{
    UNROLL for (int h = 0; h < MMA_ROUNDS; h++) {
        const uint4 first = FIRST_OPERAND(a, h);
        MMA_LANE(x) MMA_LANE(y) MMA_LANE(z) MMA_LANE(w)
    }
}

#endif
