// SPDX-License-Identifier: GPL-2.0
#include "ingest/input.h"

void batch_move(struct batch *batch, struct batch *from)
{
	if (from->len)
		memcpy(vec_extend(batch, from->len), from->at, from->len * sizeof(*from->at));
	from->len = 0;
}

void batch_loss(struct batch *batch, struct loss_input loss)
{
	if (loss.count)
		memcpy(batch_add(batch, INPUT_LOSS, 0, sizeof(loss)), &loss, sizeof(loss));
}

void batch_warn(struct batch *batch, const char *format, ...)
{
	AUTO_FREE char *text = formatted(format);

	memcpy(batch_add(batch, INPUT_WARNING, 0, strlen(text) + 1), text, strlen(text) + 1);
}
