// SPDX-License-Identifier: GPL-2.0
#include "lib/ktap.h"
#include "timeline/space.h"

#define ADDRESSES 200

/* The model keeps an owner for every single address. */
static void agrees_with_the_model_at(u64 base)
{
	CLEANUP(vec_free) struct space space = {}, copy = {};
	char owners[5], *model[ADDRESSES] = {};

	for (int step = 0; step < 20000; step++) {
		u64 start = ktap_random(ADDRESSES),
		    size = ktap_random(min(40ULL, ADDRESSES - start + 1));
		char *owner = &owners[ktap_random(ARRAY_SIZE(owners))];
		u64 action = ktap_random(4);

		if (action == 0)
			space_unmap(&space, base + start, size);
		else if (action == 1)
			space_release(&space, base + start, size, owner);
		else
			space_map(&space, base + start, size, owner);
		for (u64 i = start; i < start + size; i++)
			if (action != 1 || model[i] == owner)
				model[i] = action > 1 ? owner : NULL;

		space_copy(&copy, &space);
		for (u64 i = 0; i < ADDRESSES; i++)
			REQUIRE(CHECK(space_owner(&copy, base + i) == model[i]));
		REQUIRE(CHECK(!space_owner(&space, base - 1) &&
			      !space_owner(&space, base + ADDRESSES)));
	}
}

static void agrees_with_the_model(void)
{
	agrees_with_the_model_at(0);
	agrees_with_the_model_at(~0ULL - ADDRESSES);
}

static void a_range_does_not_wrap(void)
{
	CLEANUP(vec_free) struct space space = {};

	space_map(&space, ~0ULL - 10, 100, &space);
	CHECK(space_owner(&space, ~0ULL - 1));
	CHECK(!space_owner(&space, 5));
}

int main(void)
{
	return KTAP_RUN(KTAP_TEST(agrees_with_the_model), KTAP_TEST(a_range_does_not_wrap));
}
