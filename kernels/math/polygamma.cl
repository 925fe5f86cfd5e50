/* order! times the sum of 1 / (x + k)^(order + 1) over k >= 0, for x >= 0. At order 0, where the
 * sum diverges, this is minus the digamma function. */
static vreal scree_polygamma_sum(int order, vreal x)
{
    const real bernoulli[10] = {
        (real)1 / 6,       (real)-1 / 30, (real)1 / 42,      (real)-1 / 30,     (real)5 / 66,
        (real)-691 / 2730, (real)7 / 6,   (real)-3617 / 510, (real)43867 / 798, (real)-174611 / 330,
    };
    real factorial = 1;
    for (int i = 2; i <= order; i++)
        factorial *= (real)i;

    /* The terms from `shift` onward, by the Euler-Maclaurin formula. */
    int shift = 10 + order;
    vreal far = x + (real)shift, inverse = 1 / far, series = 0;
    for (int k = 10; k > 0; k--) {
        real growth = (real)((2 * k + order) * (2 * k + order + 1)) / (real)((2 * k + 1) * (2 * k + 2));
        series = bernoulli[k - 1] + series * (growth * inverse * inverse);
    }
    vreal sum = (1 + series * inverse * (real)(order + 1)) * inverse / 2;
    sum = order == 0 ? sum - log(far) : (sum + 1 / (real)order) * factorial;
    for (int i = 0; i < order; i++)
        sum *= inverse;

    /* The factorial comes first, so that a power cannot underflow before its term does. */
    for (int k = shift - 1; k >= 0; k--) {
        inverse = 1 / (x + (real)k);
        vreal term = factorial * inverse;
        for (int i = 0; i < order; i++)
            term *= inverse;
        sum += term;
    }
    return sum;
}

/* The derivative of this order, 0 to 20, of the digamma function. It is NaN at a pole. */
static vreal scree_polygamma(int order, vreal x)
{
    real sign = order % 2 ? 1 : -1;
    vreal sum = scree_polygamma_sum(order, x > 0 ? x : 1 - x);

    /* For x <= 0, sum over every whole k, which is periodic in x, and take away k < 0. */
    vreal offset = x - rint(x), gap = fabs(offset);
    vreal periodic = x > 0 ? gap : scree_polygamma_sum(order, gap) + sign * scree_polygamma_sum(order, 1 - gap);
    periodic = offset > 0 ? periodic : sign * periodic;
    periodic = offset == 0 ? offset / offset : periodic;
    return x > 0 ? sign * sum : sign * periodic - sum;
}
