// SPDX-License-Identifier: GPL-2.0
/* False alarms and power, on seeded profiles whose truth is known. */
#include <math.h>

#include "lib/ktap.h"
#include "profile/noise.h"

#define FUNCTIONS 2000
#define RUNS_MAX 8
#define TRIALS 200
#define WATCHED 2000.0 /* samples of function 0 in a run of the base */

struct world {
	const char *name;
	size_t runs[SIDES];
	double flat; /* the samples of every other function; 0 for a long tail */
	double new_period; /* the base's is 1 */
	double machine_noise; /* relative deviation that a run's functions share */
	double own_noise; /* and that every twentieth has for itself */
};

static double uniform(void)
{
	static unsigned short state[3] = { 1, 2, 3 };

	return 1 - erand48(state);
}

static double normal(void)
{
	return sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
}

static double poisson(double mean)
{
	double chance, left, count = 0;

	if (mean > 60) {
		double z = normal();

		return round(mean + z * sqrt(mean) + (z * z - 1) / 6);
	}
	chance = exp(-mean);
	left = uniform() - chance;
	while (left > 0 && chance > 0) {
		chance *= mean / ++count;
		left -= chance;
	}
	return count;
}

/* Function 0 takes @factor times as long on the new side. */
static void compare(const struct world *world, double factor, struct estimate *estimates)
{
	static struct tally tallies[FUNCTIONS * RUNS_MAX];
	size_t count = world->runs[SIDE_BASE] + world->runs[SIDE_NEW];
	struct run described[RUNS_MAX];

	for (size_t run = 0; run < count; run++) {
		bool is_new = run >= world->runs[SIDE_BASE];
		double period = is_new && world->new_period > 0 ? world->new_period : 1;
		double speed = exp(world->machine_noise * normal());

		described[run] = (struct run){ .scale = 1, .period = period };
		for (size_t row = 0; row < FUNCTIONS; row++) {
			double time = world->flat > 0 ? world->flat : 5000 / (double)(row + 1);
			double samples;

			if (!row)
				time = is_new ? WATCHED * factor : WATCHED;
			if (row % 20 == 1 && world->own_noise > 0)
				time *= exp(world->own_noise * normal());
			samples = poisson(time * speed / period);
			tallies[row * count + run] = (struct tally){ (u64)samples, samples * period,
								     samples * period * period };
		}
	}
	noise_estimate(&(struct runs){ described, { world->runs[0], world->runs[1] } }, tallies,
		       FUNCTIONS, estimates);
}

static void check_false_alarms(const struct world *world)
{
	static struct estimate estimates[FUNCTIONS];
	unsigned int alarms = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		bool any = false;

		compare(world, 1, estimates);
		array_for_each(estimate, estimates)
			any |= estimate->significant;
		alarms += any;
	}
	ktap_note("%s: %u of %d identical pairs have a significant row", world->name, alarms,
		  TRIALS);
	CHECK(alarms * 100 <= 5 * TRIALS);
}

static void check_power(const struct world *world, double factor)
{
	static struct estimate estimates[FUNCTIONS];
	unsigned int found = 0, covered = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		double truth = WATCHED * (factor - 1);

		compare(world, factor, estimates);
		found += estimates->significant && estimates->change * truth > 0;
		covered += estimates->low <= truth && truth <= estimates->high &&
			   estimates->ratio_low <= factor && factor <= estimates->ratio_high;
	}
	ktap_note("%s: a factor of %g is found in %u of %d", world->name, factor, found, TRIALS);
	CHECK(found * 100 >= 90 * TRIALS);
	CHECK(covered * 100 >= 98 * TRIALS);
}

static void identical_pairs_raise_few_alarms(void)
{
	static const struct world worlds[] = {
		{ "a long tail", { 1, 1 } },
		{ "2,000 samples each", { 1, 1 }, .flat = 2000 },
		{ "3 samples each, rates 10 to 1", { 1, 1 }, .flat = 3, .new_period = 10 },
		{ "30 samples each, rates 1 to 10", { 1, 1 }, .flat = 30, .new_period = 0.1 },
	};

	array_for_each(world, worlds)
		check_false_alarms(world);
}

static void unsteady_runs_raise_few_alarms(void)
{
	static const struct world worlds[] = {
		{ "2 runs, a noisy machine", { 2, 2 }, .machine_noise = 0.1 },
		{ "2 runs, noisy functions", { 2, 2 }, .own_noise = 0.2 },
		{ "3 runs, both", { 3, 3 }, .machine_noise = 0.1, .own_noise = 0.2 },
		{ "3 runs and 1, both", { 3, 1 }, .machine_noise = 0.1, .own_noise = 0.2 },
	};

	array_for_each(world, worlds)
		check_false_alarms(world);
}

static void a_fifth_of_2000_samples_is_found(void)
{
	check_power(&(struct world){ "1 run", { 1, 1 } }, 1.2);
	check_power(&(struct world){ "1 run", { 1, 1 } }, 0.8);
	check_power(&(struct world){ "3 runs", { 3, 3 } }, 1.2);
}

static void the_ratio_agrees_with_the_difference(void)
{
	static struct estimate estimates[FUNCTIONS];

	for (size_t runs = 1; runs <= 3; runs++) {
		compare(&(struct world){ "", { runs, runs }, .own_noise = 0.3 }, 1.5, estimates);
		array_for_each(row, estimates)
			CHECK(row->significant == (row->ratio_low > 1 || row->ratio_high < 1));
	}
}

/* From printed tables. */
static void critical_values_are_right(void)
{
	static const struct {
		double chance;
		size_t degrees;
		double value;
	} known[] = {
		{ 0.05, 0, 1.960 },    { 0.001, 0, 3.291 }, { 0.05, 1, 12.706 },
		{ 0.001, 1, 636.619 }, { 0.02, 2, 6.965 },  { 0.001, 3, 12.924 },
		{ 0.01, 4, 4.604 },    { 0.05, 7, 2.365 },  { 0.001, 30, 3.646 },
	};

	array_for_each(row, known) {
		double value = noise_critical_value(row->chance, row->degrees);

		CHECK_THAT(fabs(value - row->value) < 0.001, "%g is not %g", value, row->value);
	}
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(critical_values_are_right),
			KTAP_TEST(identical_pairs_raise_few_alarms),
			KTAP_TEST(unsteady_runs_raise_few_alarms),
			KTAP_TEST(a_fifth_of_2000_samples_is_found),
			KTAP_TEST(the_ratio_agrees_with_the_difference));
}
