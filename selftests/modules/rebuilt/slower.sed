# The second loop runs eight times as long, and does a little more.
/second loop/s/< rounds/< 8 * rounds/
/second loop/s/>> 11)/& + i/

# A new function above all others moves every address and line.
/^static u64 result;/a\
\
static noinline u64 pace_added(u64 value)\
{\
	return value * READ_ONCE(result) + rounds;\
}

# New lines and blocks move the loops within their functions too.
/ulong i;/a\
\
	if (value == 42)\
		pr_info("kpx_pace: a lucky value\\n");\
	if (value == 43)\
		value = pace_added(value);
