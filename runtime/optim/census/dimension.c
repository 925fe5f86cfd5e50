/* A point that is nudged and refined again returns to its place only if it is alone. The ways in
 * which it fails to return span the set, whatever kinks, bounds or constraints shape it. */
#include "optim/census/dimension.h"

#include "optim/census/curvature.h"
#include "optim/census/settle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DIMENSION 64
#define MAX_POINTS 4
#define MAX_WORK 3e8
#define MAX_FAILURES 2
#define NEAR_IN 10 /* scales */
#define FAR_OUT 1e5

#define FAR 0.02    /* in units, at most: how far the set must extend */
#define NUDGE 0.003 /* of that */
#define TINY 1e-5   /* likewise */
#define KEPT 0.02   /* of a nudge: what must be left of it in a new direction */

struct explorer {
    struct examiner *examiner;
    const struct group *centre;
    double limit, last_work;
    double *point;
    double *basis; /* orthonormal rows, in units */
    uint64_t draws;
};

static double normalise(double *vector, size_t n)
{
    double length = 0;
    for (size_t i = 0; i < n; i++)
        length = hypot(length, vector[i]);
    for (size_t i = 0; length > 0 && i < n; i++)
        vector[i] /= length;
    return length;
}

static void remove_known(const struct explorer *e, unsigned known, double *vector)
{
    size_t n = e->examiner->goal->box.count;
    for (const double *row = e->basis; row < e->basis + known * n; row += n) {
        double along = dot(row, vector, n);
        for (size_t i = 0; i < n; i++)
            vector[i] -= along * row[i];
    }
}

/* Moves by `length` times `way`, and refines. Leaves in `way` where that led, as a share of
 * `length`. False if the point there is not as good. */
static bool go(struct explorer *e, double *way, double length)
{
    const struct search_goal *goal = e->examiner->goal;
    const struct side *sides = goal->box.sides;
    const double *centre = e->centre->point;
    memcpy(e->point, centre, goal->point_width * sizeof *centre);
    for (size_t i = 0; i < goal->box.count; i++) {
        e->point[i] =
            side_step(&sides[i], centre[i], length * way[i] * side_unit(&sides[i], centre[i], 1));
    }
    struct finding found =
        examine(e->examiner, e->point, OUTCOME_CONVERGED, usual_effort(goal, false));
    for (size_t i = 0; i < goal->box.count; i++)
        way[i] = (e->point[i] - centre[i]) / (length * side_unit(&sides[i], centre[i], 1));
    return found.standing.violation == 0 && found.standing.value <= e->limit &&
           (found.verdict == VERDICT_MINIMUM || !goal->solve);
}

/* Uses the row after `way`. */
static bool stays(struct explorer *e, double *way, double length)
{
    size_t n = e->examiner->goal->box.count;
    double *further = memcpy(way + n, way, n * sizeof *way);
    return go(e, further, length) && fabs(dot(further, way, n)) > 0.5;
}

/* Fills the next row of the basis. */
static bool find_direction(struct explorer *e, unsigned known, double far)
{
    size_t n = e->examiner->goal->box.count;
    double *way = e->basis + known * n;
    for (size_t i = 0; i < n; i++)
        way[i] = 2 * scrambled_fraction(e->draws++) - 1;
    remove_known(e, known, way);
    if (!go(e, way, NUDGE * far))
        return false;
    remove_known(e, known, way);
    if (normalise(way, n) < KEPT)
        return false;

    /* A minimum as flat as x^4's lets a nudge stay, but not a long step. Among the countless roots
     * of sin(x), both may land on another, but a tiny step does not. */
    return (stays(e, way, far) || stays(e, way, -far)) &&
           (!box_is_open(&e->examiner->goal->box) || stays(e, way, TINY * far) ||
            stays(e, way, -TINY * far));
}

static unsigned dimension_at(struct explorer *e, double far)
{
    const struct search_goal *goal = e->examiner->goal;
    unsigned known = 0;
    for (int failures = 0; failures < MAX_FAILURES && known < MAX_DIMENSION &&
                           known < goal->box.count && goal->spent < e->last_work;) {
        bool found = find_direction(e, known, far);
        known += found;
        failures = found ? 0 : failures + 1;
    }
    return known;
}

/* How far to go from a point: not so far as to reach a neighbour that is alone. */
static double reach_from(const struct census *census, size_t equals, size_t k)
{
    double nearest = INFINITY;
    for (size_t other = 0; other < equals; other++)
        if (other != k)
            nearest = fmin(nearest, box_distance(&census->examiner.goal->box,
                                                 census->entries[k].group->point,
                                                 census->entries[other].group->point, nearest));
    return fmin(FAR, nearest / 3);
}

/* Far out along an unbounded variable, the numbers are too coarse to tell points apart. */
static size_t nearest_in(const struct census *census, size_t begin, size_t end)
{
    const struct box *box = &census->examiner.goal->box;
    size_t nearest = begin;
    double least = INFINITY;
    for (size_t k = begin; k < end; k++) {
        double farthest = fmax(NEAR_IN, box_remoteness(box, census->entries[k].group->point));
        nearest = farthest < least ? k : nearest;
        least = fmin(least, farthest);
    }
    return least > FAR_OUT && begin > 0 ? nearest_in(census, 0, end) : nearest;
}

bool find_dimension(struct census *census, size_t equals, unsigned *dimension)
{
    struct search_goal *goal = census->examiner.goal;
    if (equals < 3 || !census->examiner.polish)
        return true;
    size_t rows = goal->box.count < MAX_DIMENSION ? goal->box.count : MAX_DIMENSION;
    struct explorer e = { .examiner = &census->examiner,
                          .last_work = goal->spent + MAX_WORK,
                          .point = ALLOCATE(double, goal->point_width),
                          .basis = allocate(rows + 1, goal->box.count * sizeof(double)) };
    bool ok = e.point && e.basis;
    size_t points = equals < MAX_POINTS ? equals : MAX_POINTS;
    for (size_t tried = 0; ok && tried < points && *dimension == 0; tried++) {
        size_t k = nearest_in(census, equals * (points - 1 - tried) / points,
                              equals * (points - tried) / points);
        e.centre = census->entries[k].group;
        e.limit = greatest_equal_value(e.examiner, e.centre);
        if (e.centre->found.verdict == VERDICT_MINIMUM)
            *dimension = dimension_at(&e, reach_from(census, equals, k));
    }
    free(e.point);
    free(e.basis);
    return ok;
}
