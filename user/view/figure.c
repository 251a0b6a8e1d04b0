// SPDX-License-Identifier: GPL-2.0
#include "view/figure.h"

#include <stdio.h>

char *put_decimal(char *to, u64 value, unsigned int min_digits)
{
	unsigned int digits = 1;

	for (u64 rest = value; rest >= 10; rest /= 10)
		digits++;
	digits = max(digits, min_digits);
	for (unsigned int i = digits; i--; value /= 10)
		to[i] = (char)('0' + value % 10);
	return to + digits;
}

char *put_hex(char *to, u64 value, unsigned int min_digits)
{
	unsigned int digits = max((67U - __builtin_clzll(value | 1)) / 4, min_digits);

	for (unsigned int i = digits; i--; value >>= 4)
		to[i] = "0123456789abcdef"[value & 15];
	return to + digits;
}

static u64 power_of_ten(unsigned int exponent)
{
	u64 power = 1;

	while (exponent--)
		power *= 10;
	return power;
}

static struct figure with_unit(struct figure figure, const char *unit)
{
	size_t length = strlen(figure.text);

	snprintf(figure.text + length, sizeof(figure.text) - length, "%s", unit);
	return figure;
}

struct figure figure_count(u64 count)
{
	struct figure figure = {};
	u64 group = 1;
	char *end;

	while (count / group >= 1000)
		group *= 1000;
	end = put_decimal(figure.text, count / group, 1);
	while (group /= 1000) {
		*end++ = ',';
		end = put_decimal(end, count / group % 1000, 3);
	}
	return figure;
}

struct figure figure_things(u64 count, const char *thing)
{
	return with_unit(with_unit(with_unit(figure_count(count), " "), thing),
			 count == 1 ? "" : "s");
}

struct figure figure_fixed(u64 value, unsigned int decimals)
{
	u64 one = power_of_ten(decimals);
	struct figure figure = {};
	char *end = put_decimal(figure.text, value / one, 1);

	if (decimals) {
		*end++ = '.';
		put_decimal(end, value % one, decimals);
	}
	return figure;
}

struct figure figure_percent(u64 part, u64 whole)
{
	return with_unit(figure_fixed(scale(part, 10000, whole), 2), "%");
}

struct figure figure_limit(u64 parts_per_million)
{
	unsigned int decimals = 4;

	for (; decimals && parts_per_million % 10 == 0; decimals--)
		parts_per_million /= 10;
	return with_unit(figure_fixed(parts_per_million, decimals), "%");
}

struct figure figure_duration(u64 ns)
{
	if (ns >= NSEC_PER_SEC)
		return with_unit(figure_fixed(scale(ns, 1, NSEC_PER_MSEC), 3), " s");
	if (ns >= NSEC_PER_MSEC)
		return with_unit(figure_fixed(scale(ns, 1, 1000), 3), " ms");
	return with_unit(figure_fixed(scale(ns, 1, 1000), 0), " us");
}

struct figure figure_bytes(u64 bytes)
{
	static const char *const units[] = { " KiB", " MiB", " GiB", " TiB" };
	size_t unit = 0;

	while (unit + 1 < ARRAY_SIZE(units) && bytes >> (10 * unit + 20))
		unit++;
	return with_unit(figure_fixed(scale(bytes, 10, 1024ULL << (10 * unit)), 1), units[unit]);
}

struct figure figure_moment(const struct input *input, u64 time_ns)
{
	u64 start_ns = input->capture->recording.start_ns;

	if (time_ns >= start_ns)
		return figure_fixed((time_ns - start_ns) / 1000, 6);
	return with_unit((struct figure){ "-" }, figure_fixed((start_ns - time_ns) / 1000, 6).text);
}

struct figure figure_period(const struct profile_event *event, u64 period)
{
	u64 one_sample = scale(event->whole.period, 1, event->whole.samples), step = NSEC_PER_MSEC;
	unsigned int decimals = 3;

	if (!event->is_time)
		return figure_count(period);
	for (; one_sample && decimals < 6 && one_sample < step / 2; step /= 10)
		decimals++;
	return with_unit(figure_fixed(scale(period, 1, step), decimals), " s");
}
