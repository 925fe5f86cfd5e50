/* A kernel, whose items are the PARTS parts of each span of SPAN blocks.
 *
 *   STAGES, CLOSING  the calls for an item, and after a group's last
 *   SCRATCH, HELD    the packs of local memory for a group, and of registers for a work-item
 *   REVISITS         whether a group keeps one home for all its spans */

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void STAGE(global vreal *slots, global real *weights, global real *first_moments,
           global real *second_moments, global real *partials, global real *outputs,
           global vreal *tallies, global const real *params, global real *workspace,
           global const uint *sequences, global const uchar *x, global const uchar *t,
           job_counts job, job_settings settings)
{
    local vreal scratch[SCRATCH];
#if CURVATURE
    if (weights[2 * WEIGHT_COUNT] != 0) /* conjugate.cl has halted what the host queued ahead */
        return;
#endif
    vreal held[HELD];
    UNROLL for (int i = 0; i < HELD; i++)
        held[i] = 0;
    context here = { 0, scratch, weights, first_moments, second_moments, partials, outputs,
                     tallies, params, workspace, sequences, x, t, job, settings, 0, 0, 0, false };
    const context *c = &here;
#if ON_CHIP && REVISITS
    /* The products read the lines that pad each layer. */
    local vreal chip[BLOCK_STEP];
    for (uint i = WORK_ITEM; i < BLOCK_STEP; i += GROUP)
        chip[i] = 0;
    here.slots = chip;
    SYNC;
#endif
    const uint blocks = (job.rows - 1) / BLOCK + 1;
#if GROUP == 1 || REVISITS
    for (uint item = get_group_id(0); item < job.items; item += get_num_groups(0))
#else
    const uint item = get_group_id(0);
#endif
    {
        const uint span = item / PARTS, part = item % PARTS;
        here.first_row = span * SPAN * BLOCK;
        here.blocks = SPAN == 1 ? 1 : min((uint)SPAN, blocks - span * SPAN);
        here.home = REVISITS ? get_group_id(0) : span;
#if !ON_CHIP
        here.slots = slots + here.home * SPAN * BLOCK_STEP;
#endif
        STAGES
        here.is_revisit = REVISITS;
    }
    CLOSING
}
