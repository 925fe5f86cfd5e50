/* A group's work-items form `side` teams, whose members share out a long loop. On a CPU there is
 * one team of one. Every work-item of the group must reach each reduction. */

typedef struct {
    local vreal *scratch;
    uint side, size, number, member;
} crew;

INLINE crew form_teams(const context *c, uint side)
{
    crew team = { c->scratch, side, GROUP / side, WORK_ITEM % side, WORK_ITEM / side };
    return team;
}

/* A member's first pass through a loop from `first`. It takes the indices that it owns. */
INLINE int team_first(crew team, int first)
{
    return first + (int)((team.member - (uint)first) & (team.size - 1));
}

INLINE bool team_owns(crew team, int index)
{
    return ((uint)index & (team.size - 1)) == team.member;
}

#if GROUP == 1
#define TEAM_REDUCTION(name, combined) \
    INLINE vreal name(crew team, vreal a) { return a; }
#else
#define TEAM_REDUCTION(name, combined)                                    \
    INLINE vreal name(crew team, vreal a)                                 \
    {                                                                     \
        local vreal *own = team.scratch + WORK_ITEM;                      \
        *own = a;                                                         \
        barrier(CLK_LOCAL_MEM_FENCE);                                     \
        if (team.size > 16) {                                             \
            if (team.member < 8) {                                        \
                for (uint i = 8; i < team.size; i += 8) {                 \
                    vreal b = own[i * team.side];                         \
                    a = combined;                                         \
                }                                                         \
                *own = a;                                                 \
            }                                                             \
            barrier(CLK_LOCAL_MEM_FENCE);                                 \
        }                                                                 \
        a = team.scratch[team.number];                                    \
        for (uint i = 1; i < (team.size > 16 ? 8 : team.size); i++) {     \
            vreal b = team.scratch[i * team.side + team.number];          \
            a = combined;                                                 \
        }                                                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                     \
        return a;                                                         \
    }
#endif

TEAM_REDUCTION(team_sum, a + b)
TEAM_REDUCTION(team_prod, a * b)
TEAM_REDUCTION(team_least, (a < b || a != a) ? a : b)
TEAM_REDUCTION(team_greatest, (a > b || a != a) ? a : b)

/* How a generated function of rows stores an element. */
#define KEEP(feature, element) PUT(c, feature, pack, factor == 0 ? (vreal)0 : factor * (element), 0)

/* The packs of a span, for a stage whose PARTS parts each have SIDE teams. */
#define FOR_PACKS(pack) \
    for (uint next = part * SIDE, pack; pack = next + team.number, next < c->blocks * PACKS; \
         next += PARTS * SIDE)
#define FOR_FEATURES(feature, count) \
    for (uint feature = team.member; feature < (count); feature += team.size)
