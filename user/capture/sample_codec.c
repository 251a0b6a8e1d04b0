// SPDX-License-Identifier: GPL-2.0
#include "capture/sample_codec.h"

static struct lane *lane_encode(struct sample_encoder *encoder, struct column *columns,
				const struct sample *sample, u64 interval_ns)
{
	struct map_entry *number =
		map_insert(&encoder->lane_numbers, map_key_pair(sample->event, sample->cpu));

	if (unlikely(!number->value)) {
		struct lane lane = { .interval_ns = interval_ns };

		column_put(&columns[SAMPLE_NEW_LANES], sample->cpu);
		column_put(&columns[SAMPLE_NEW_LANES], sample->event);
		column_put(&columns[SAMPLE_NEW_LANES], interval_ns);
		if (encoder->lanes.len)
			lane.last.time_ns = vec_last(&encoder->lanes)->last.time_ns;
		vec_push(&encoder->lanes, lane);
		number->value = encoder->lanes.len;
	}
	column_put(&columns[SAMPLE_LANE], number->value - 1);
	return &encoder->lanes.at[number->value - 1];
}

void sample_encode(struct sample_encoder *encoder, struct column *columns,
		   const struct sample *sample, u64 interval_ns)
{
	struct lane *lane = lane_encode(encoder, columns, sample, interval_ns);

	column_put_difference(&columns[SAMPLE_TIME],
			      sample->time_ns - lane->last.time_ns - lane->interval_ns);
	column_put_difference(&columns[SAMPLE_PERIOD], sample->period - lane->last.period);
	column_put_difference(&columns[SAMPLE_THREAD], (u64)sample->thread - lane->last.thread);
	column_put_id(&columns[SAMPLE_STACK], sample->stack);
	lane->last = *sample;
}

void sample_encoder_reset(struct sample_encoder *encoder)
{
	vec_free(&encoder->lanes);
	map_free(&encoder->lane_numbers);
}

bool samples_decode(struct chunk *chunk, struct sample *samples)
{
	struct column_cursor *columns = chunk->columns;
	AUTO_VEC(struct lane) lanes = {};

	for (size_t i = 0; i < chunk->header.count; i++) {
		u64 number = column_get(&columns[SAMPLE_LANE]);
		struct lane *lane;

		if (unlikely(number > lanes.len))
			return false;
		if (unlikely(number == lanes.len)) {
			lane = vec_extend(&lanes, 1);
			lane->last.cpu = column_get(&columns[SAMPLE_NEW_LANES]);
			lane->last.event = column_get(&columns[SAMPLE_NEW_LANES]);
			lane->interval_ns = column_get(&columns[SAMPLE_NEW_LANES]);
			if (number)
				lane->last.time_ns = lane[-1].last.time_ns;
		}
		lane = &lanes.at[number];
		lane->last.time_ns +=
			lane->interval_ns + column_get_difference(&columns[SAMPLE_TIME]);
		lane->last.period += column_get_difference(&columns[SAMPLE_PERIOD]);
		lane->last.thread += column_get_difference(&columns[SAMPLE_THREAD]);
		lane->last.stack = column_get_id(&columns[SAMPLE_STACK]);
		samples[i] = lane->last;
	}
	return chunk_sound(chunk);
}
