/* One step of each method.
 *
 * The momentum methods keep m / (1 - beta), and the gradient lacks its constant factor: both are
 * folded into the rate, which leaves two multiply-adds a variable. */

#define USES_SQUARES (METHOD == METHOD_ADAM)

/* Keeps a gradient's square finite. */
#if REAL_BITS == 64
#define STEEPEST 1e150
#else
#define STEEPEST 1e18f
#endif

/* A kernel's argument, and not a buffer, since a GPU reads an argument without a register. It can
 * read only two registers a cycle, which holds back an FMA that has three. */
struct operands {
    real beta;
#if HELD
    struct {
        real rate, lower, upper;
    } of[VARIABLES];
#endif
};

#if HELD
#define RATE(i) operands.of[i].rate
#define LOWER(i) operands.of[i].lower
#define UPPER(i) operands.of[i].upper
#else
#define RATE(i) (pace->rate * GRADIENT_SCALE(i))
#define LOWER(i) BOX(BOX_LOWER, i)
#define UPPER(i) BOX(BOX_UPPER, i)
#endif

/* What else a step needs that is the same for every start. */
struct pace {
    real rate, beta;
#if USES_SQUARES
    real square_beta, epsilon;
    real weight, square_weight; /* 1 - beta^t, by which Adam corrects its bias */
    real length, floor;
#endif
};

INLINE real whole_power(real base, int exponent)
{
    real result = 1;
    for (; exponent; exponent >>= 1, base *= base)
        result *= exponent & 1 ? base : 1;
    return result;
}

/* The pace after `step` steps. */
INLINE struct pace pace_at(global const real *settings, real beta, int step)
{
    struct pace pace = { settings[SETTING_RATE], beta };
#if USES_SQUARES
    pace.square_beta = settings[SETTING_SQUARE_BETA];
    pace.epsilon = settings[SETTING_EPSILON];
    pace.weight = 1 - whole_power(pace.beta, step);
    pace.square_weight = 1 - whole_power(pace.square_beta, step);
#endif
    return pace;
}

INLINE void advance_pace(struct pace *pace)
{
#if USES_SQUARES
    pace->weight += (1 - pace->beta) * (1 - pace->weight);
    pace->square_weight += (1 - pace->square_beta) * (1 - pace->square_weight);
    real root = sqrt(pace->square_weight / (1 - pace->square_beta));
    pace->length = pace->rate * root * (1 - pace->beta) / pace->weight;
    pace->floor = pace->epsilon * root;
#endif
}

/* Where variable i goes, before its bounds. */
INLINE vreal next_position(const struct pace *pace, int i, real rate, vreal x, vreal gradient,
                           STATE vreal *m, STATE vreal *squares)
{
#if USES_SQUARES
    gradient *= GRADIENT_SCALE(i);
    gradient = AT_MOST(AT_LEAST(gradient, -STEEPEST), STEEPEST);
    *m = FMA(pace->beta, *m, gradient);
    *squares = FMA(pace->square_beta, *squares, gradient * gradient);
    vreal direction = *m / (sqrt(*squares) + pace->floor);
    return FMA(-pace->length, direction, x);
#else
    *m = FMA(pace->beta, *m, gradient);
    vreal direction = METHOD == METHOD_NESTEROV ? FMA(pace->beta, *m, gradient) : *m;
    return FMA(-rate, direction, x);
#endif
}

INLINE void take_step(const struct pace *pace, struct operands operands, global const real *params,
                      global const real *box, int packs, bool centred, STATE vreal *x,
                      STATE vreal *gradient, STATE vreal *m, STATE vreal *squares)
{
    objective_gradient(x, params, packs, gradient);
    EACH_VARIABLE(i) {
        vreal next = next_position(pace, i, RATE(i), x[OWN(i)], gradient[OWN(i)], &m[OWN(i)],
                                   &squares[OWN(i)]);
        x[OWN(i)] = centred ? keep_centred(next, UPPER(0)) : keep_within(next, LOWER(i), UPPER(i));
    }
}

/* The momentum starts as the gradient. A first step from m = 0 finds that gradient, and is then
 * taken again from `start`, so that the objective is compiled only into the loop. */
INLINE void retake_first_step(global const real *settings, global const real *box, int packs,
                              global const vreal *start, STATE vreal *x, STATE vreal *m)
{
    EACH_VARIABLE(i) {
        real rate = settings[SETTING_FIRST_RATE] * GRADIENT_SCALE(i);
        vreal next = FMA(-rate, m[OWN(i)], start[AT(i)]);
        x[OWN(i)] = keep_within(next, BOX(BOX_LOWER, i), BOX(BOX_UPPER, i));
        m[OWN(i)] *= settings[SETTING_FIRST_GAIN];
    }
}
