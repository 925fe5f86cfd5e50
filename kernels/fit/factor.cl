/* The QR factorisation of one long data set's Jacobian, with the residuals as its last column.
 * Each lane folds its share of the rows into a triangle, and the host joins the triangles. */

#define WIDTH (VARIABLES + 1)
#define BLOCK (BLOCK_ROWS * FITS)
#define ENTRY(i, k) triangle[TRIANGLE(k) + (i)]

/* A Householder reflection for each column. */
INLINE void fold_block(vreal *triangle, vreal block[WIDTH][BLOCK])
{
    EACH(i, 0, WIDTH) {
        vreal top = ENTRY(i, i), squares = 0;
        ALWAYS_EACH(r, BLOCK)
            squares = FMA(block[i][r], block[i][r], squares);
        vreal length = ENTRY(i, i) = sqrt(FMA(top, top, squares));
        vreal lead = top + length;
        vreal scale = length * lead >= REAL_MIN ? 1 / (length * lead) : (vreal)0;
        EACH(k, i + 1, WIDTH) {
            vreal product = lead * ENTRY(i, k);
            ALWAYS_EACH(r, BLOCK)
                product = FMA(block[i][r], block[k][r], product);
            product *= scale;
            /* Negated, which keeps the diagonal positive. */
            ENTRY(i, k) = FMA(product, lead, -ENTRY(i, k));
            ALWAYS_EACH(r, BLOCK)
                block[k][r] = FMA(-product, block[i][r], block[k][r]);
        }
    }
}

/* The columns are `rows` long, padded with NaN. An item takes `blocks` blocks of vectors of rows,
 * which begin `item_stride` vectors from the last item's and lie `stride` apart. */
kernel void factor(global const stored *restrict data, global const real *restrict point,
                   global real *restrict results, global const real *restrict params, int rows,
                   int items, int blocks, int item_stride, int stride)
{
    int item = get_global_id(0);
    if (item >= items)
        return;
    vreal x[VARIABLES], triangle[TRIANGLE(WIDTH)], size = 0, complete = 0, counted = 0;
    EACH(i, 0, VARIABLES)
        x[i] = point[i];
    EACH(i, 0, TRIANGLE(WIDTH))
        triangle[i] = 0;

    UNROLL_BY(1) for (int b = 0; b < blocks; b++) {
        vreal block[WIDTH][BLOCK];
        UNROLL_BY(1) for (int r = 0; r < BLOCK_ROWS; r++) {
            global const stored *at = data + (item * item_stride + (b * BLOCK_ROWS + r) * stride) * LANES;
            vreal row[COLUMNS], terms[FITS][TERM_WIDTH];
            ALWAYS_EACH(c, COLUMNS) {
                lanes values;
                ALWAYS_EACH(lane, LANES)
                    values.of[lane] = at[c * rows + lane];
                row[c] = values.all;
            }
            complete += ONE_IF(take_row(x, params, row, (vreal)0 == 0, terms));
            ALWAYS_EACH(k, FITS) {
                size = FMA(PART(terms[k], TERM_MEASURED), PART(terms[k], TERM_MEASURED), size);
                counted += PART(terms[k], TERM_COUNTS);
                EACH(i, 0, WIDTH)
                    block[i][r * FITS + k] = terms[k][i];
            }
        }
        fold_block(triangle, block);
    }

    lanes out[TRIANGLE(WIDTH) + TALLY_COUNT];
    EACH(i, 0, TRIANGLE(WIDTH))
        out[i].all = triangle[i];
    out[TRIANGLE(WIDTH) + TALLY_SIZE].all = size;
    out[TRIANGLE(WIDTH) + TALLY_ROWS].all = complete;
    out[TRIANGLE(WIDTH) + TALLY_TERMS].all = counted;
    UNROLL_BY(1) for (int lane = 0; lane < LANES; lane++)
        EACH(k, 0, TRIANGLE(WIDTH) + TALLY_COUNT)
            results[(item * LANES + lane) * (TRIANGLE(WIDTH) + TALLY_COUNT) + k] = out[k].of[lane];
}
