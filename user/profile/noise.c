// SPDX-License-Identifier: GPL-2.0
#include "profile/noise.h"

#include <math.h>

#define FALSE_ALARM (1 - NOISE_CONFIDENCE_PERCENT / 100.0)
#define CRITICAL_MAX 1e15
#define BISECTIONS 100

/* One row on one side. */
struct summary {
	double mean;
	double down, up; /* how far sampling alone lets the truth lie from @mean */
	double scatter; /* the sum of the runs' squared distances from @mean */
	u64 samples;
};

/* P(|T| > t), by the finite series for whole degrees (Abramowitz and Stegun, 26.7.3 and 26.7.4). */
static double student_tails(double t, size_t degrees)
{
	double angle = atan(t / sqrt((double)degrees)), cosine = cos(angle);
	double term = degrees % 2 ? cosine : 1, series = 0;

	for (size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
		series += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return 1 - (degrees % 2 ? (angle + sin(angle) * series) * M_2_PI : sin(angle) * series);
}

double noise_critical_value(double chance, size_t degrees)
{
	double low = 0, high = CRITICAL_MAX;

	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;

		if ((degrees ? student_tails(middle, degrees) : erfc(middle * M_SQRT1_2)) > chance)
			low = middle;
		else
			high = middle;
	}
	return high;
}

/* Of a gamma distribution, @z standard scores from its middle (Wilson and Hilferty). */
static double gamma_quantile(double mean, double variance, double z)
{
	double spread, root;

	if (mean <= 0)
		return 0;
	spread = variance / (9 * mean * mean);
	root = fmax(1 - spread + z * sqrt(spread), 0);
	return mean * root * root * root;
}

/* As for a Poisson count, the upper limit reckons with one sample more than was seen. */
static struct summary summarise(const struct run *runs, const struct tally *tallies, size_t count,
				double z)
{
	double variance = 0, sample = 0, lost = 0;
	struct summary side = {};

	for (size_t i = 0; i < count; i++) {
		double scale = runs[i].scale / (double)count;

		side.mean += tallies[i].sum * scale;
		side.samples += tallies[i].samples;
		variance += tallies[i].squares * scale * scale;
		lost += tallies[i].sum * scale * runs[i].lost;
		sample = fmax(sample, runs[i].period * scale);
	}
	for (size_t i = 0; i < count; i++)
		side.scatter += pow(tallies[i].sum * runs[i].scale - side.mean, 2);
	side.down = side.mean - gamma_quantile(side.mean, variance, -z);
	side.up = gamma_quantile(side.mean + sample, variance + sample * sample, z) - side.mean;
	if (lost > 0)
		side.up += lost + side.up * lost / side.mean;
	return side;
}

static void summarise_row(const struct runs *runs, const struct tally *tallies, double z,
			  struct summary sides[SIDES])
{
	size_t first_new = runs->count[SIDE_BASE];

	sides[SIDE_BASE] = summarise(runs->at, tallies, first_new, z);
	sides[SIDE_NEW] =
		summarise(runs->at + first_new, tallies + first_new, runs->count[SIDE_NEW], z);
}

static size_t runs_total(const struct runs *runs)
{
	return runs->count[SIDE_BASE] + runs->count[SIDE_NEW];
}

/*
 * Whether a row varies more than sampling explains, over the runs of both sides together. This
 * does not look at which side a run is on, and so says nothing about the row's t statistic.
 */
static bool is_restless(const struct runs *runs, const struct tally *tallies, double z)
{
	double mean = 0, chi_square = 0;

	for (size_t i = 0; i < runs_total(runs); i++)
		mean += tallies[i].sum * runs->at[i].scale / (double)runs_total(runs);
	for (size_t i = 0; mean > 0 && i < runs_total(runs); i++) {
		const struct run *run = &runs->at[i];

		if (run->period * run->scale > 0)
			chi_square += pow(tallies[i].sum * run->scale - mean, 2) /
				      (mean * run->period * run->scale);
	}
	return chi_square > z * z;
}

/* The standard error of the change, from the runs' scatter: pooled, or Welch's if that is larger. */
static double error_between_runs(const struct runs *runs, const struct summary sides[SIDES])
{
	double variance = (sides[SIDE_BASE].scatter + sides[SIDE_NEW].scatter) /
			  (double)(runs_total(runs) - 2);
	double pooled = 0, separate = 0;

	for_each_side(side) {
		double count = (double)runs->count[side];

		pooled += variance / count;
		separate += count > 1 ? sides[side].scatter / (count - 1) / count : 0;
	}
	return sqrt(fmax(pooled, separate));
}

/* The margin of a - b on its lower side, from those of a and b. */
static double margin_below(const struct summary *a, const struct summary *b)
{
	return hypot(a->down, b->up);
}

/* The lowest r for which the interval of a - r * b, at least @margin wide, holds 0. */
static double ratio_floor(const struct summary *a, const struct summary *b, double margin)
{
	double widening = margin_below(a, b) > 0 ? fmax(margin / margin_below(a, b), 1) : 1;
	double down = a->down * widening, up = b->up * widening;
	double room = a->mean * a->mean - down * down;

	if (room <= 0)
		return 0;
	return room / (a->mean * b->mean + sqrt(up * up * room + pow(b->mean * down, 2)));
}

static struct estimate estimate_row(const struct summary sides[SIDES], double margin)
{
	const struct summary *base = &sides[SIDE_BASE], *new = &sides[SIDE_NEW];
	double inverse_floor = ratio_floor(base, new, margin);
	struct estimate estimate = {
		.value = { base->mean, new->mean },
		.samples = { base->samples, new->samples },
		.change = new->mean - base->mean,
		.ratio_low = ratio_floor(new, base, margin),
		.ratio_high = inverse_floor > 0 ? 1 / inverse_floor : INFINITY,
	};

	estimate.low = estimate.change - fmax(margin_below(new, base), margin);
	estimate.high = estimate.change + fmax(margin_below(base, new), margin);
	estimate.significant = estimate.low > 0 || estimate.high < 0;
	return estimate;
}

void noise_estimate(const struct runs *runs, const struct tally *tallies, size_t rows,
		    struct estimate *estimates)
{
	double z = noise_critical_value(FALSE_ALARM / (double)max(rows, 1UL), 0), t;
	size_t count = runs_total(runs), restless = 0;
	struct summary sides[SIDES];

	for (size_t row = 0; row < rows; row++) {
		summarise_row(runs, &tallies[row * count], z, sides);
		estimates[row] = estimate_row(sides, 0);
		restless +=
			estimates[row].significant || is_restless(runs, &tallies[row * count], z);
	}
	if (count == SIDES)
		return;
	t = noise_critical_value(FALSE_ALARM / (double)max(restless, 1UL), count - 2);
	for (size_t row = 0; row < rows; row++) {
		summarise_row(runs, &tallies[row * count], z, sides);
		estimates[row] = estimate_row(sides, t * error_between_runs(runs, sides));
	}
}
