/* The guide is a norm, the root of the sum of q x^2, that resembles what a direction is worth to
 * the moment of order s. Every guide gives the same rate, but a poor one needs far more members. */
#ifndef ALPHACALC_PARTICLES_GUIDE_H
#define ALPHACALC_PARTICLES_GUIDE_H

#include "model/rate.h"
#include "particles/itinerary.h"

/* A moment is carried by the directions that large steps throw about, by many weaker ones together,
 * by the one that shrinks most slowly, or by those of a table's longest rows. A finite population
 * seldom finds its way from one kind to another, so each has a start and a guide of its own. */
typedef enum { START_FAST, START_BULK, START_SLOW, START_ALIGNED, START_KINDS } start_kind;

/* The q of each step of a period in turn, from itinerary_start on; most schedules get a period of
 * 1.  NULL if memory runs out. */
double *guides_new(const setting *run, const itinerary *route, double s, start_kind start,
                   size_t *period);

#endif
