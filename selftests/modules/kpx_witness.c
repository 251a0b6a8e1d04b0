// SPDX-License-Identifier: GPL-2.0
/*
 * The truth that profiles are held against. /proc/kpx_witness reads as a log, in hexadecimal,
 * with times on the samples' clock:
 *
 *   load TIME MODULE               followed by the .ko's code symbols, as the loader placed them:
 *   symbol ADDRESS SIZE INIT NAME
 *   live TIME MODULE
 *   gone TIME MODULE
 *   spin FROM TO ROW/OBJECT:LABEL OBJECT SYMBOL SECTION CALLERS ORIGIN START END
 *   mark TIME
 *
 * and takes commands:
 *
 *   begin LABEL OBJECT SYMBOL START END   a spin in code that is no module's
 *   end
 *   watch MODULE TICKS                    count down in the module's next loads instead
 *   mark
 *
 * Tests run one spin at a time.
 */
#include <linux/hrtimer.h>
#include <linux/proc_fs.h>
#include <linux/ptrace.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <asm/irq_regs.h>

#include "witness.h"

#define LOG_CAPACITY (16 << 20)
#define TICK_NS NSEC_PER_MSEC

static char row[32] = "none";
module_param_string(row, row, sizeof(row), 0600);
MODULE_PARM_DESC(row, "The case that the next spins belong to");

static int ticks = 40;
module_param(ticks, int, 0600);
MODULE_PARM_DESC(ticks, "The length of a spin");

static bool hold;
module_param(hold, bool, 0600);
MODULE_PARM_DESC(hold, "Keep long-running functions running");

static unsigned int spins;
module_param(spins, uint, 0400);
MODULE_PARM_DESC(spins, "How many spins have ended");

atomic_t kpx_remaining;
EXPORT_SYMBOL_GPL(kpx_remaining);
module_param_named(remaining, kpx_remaining.counter, int, 0400);
MODULE_PARM_DESC(remaining, "Ticks still to be seen");

static DEFINE_MUTEX(log_lock);
static char *log_text;
static size_t log_length;

static DEFINE_PER_CPU(struct hrtimer, timers);
static unsigned long spin_start, spin_end;
static u64 spin_began;
static char spin_names[512];
static char watched_name[64];
static struct module *watched;

static __printf(1, 2) void log_add(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	mutex_lock(&log_lock);
	log_length += vscnprintf(log_text + log_length, LOG_CAPACITY - log_length, format, args);
	WARN_ON_ONCE(log_length == LOG_CAPACITY - 1);
	mutex_unlock(&log_lock);
	va_end(args);
}

static enum hrtimer_restart tick(struct hrtimer *timer)
{
	struct module *module = READ_ONCE(watched);
	struct pt_regs *regs = get_irq_regs();

	if (regs && !user_mode(regs)) {
		unsigned long ip = instruction_pointer(regs);

		if ((ip >= READ_ONCE(spin_start) && ip < READ_ONCE(spin_end)) ||
		    (module && within_module(ip, module)))
			atomic_dec_if_positive(&kpx_remaining);
	}
	hrtimer_forward_now(timer, TICK_NS);
	return HRTIMER_RESTART;
}

static void tick_start(void *unused)
{
	hrtimer_start(this_cpu_ptr(&timers), TICK_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

static void spin_open(const char *object, const struct kpx_code *code)
{
	snprintf(spin_names, sizeof(spin_names), "%s/%s:%s %s %s %s %s %lx", strim(row), object,
		 code->label, object, code->symbol, code->section, code->callers ?: "-",
		 (unsigned long)code->origin);
	atomic_set(&kpx_remaining, ticks);
	WRITE_ONCE(spin_start, (unsigned long)code->start);
	WRITE_ONCE(spin_end, (unsigned long)code->end);
	spin_began = ktime_get_mono_fast_ns();
}

void kpx_begin(const struct module *owner, const struct kpx_code *code)
{
	spin_open(owner->name, code);
}
EXPORT_SYMBOL_GPL(kpx_begin);

void kpx_end(void)
{
	log_add("spin %llx %llx %s %lx %lx\n", spin_began, ktime_get_mono_fast_ns(), spin_names,
		spin_start, spin_end);
	WRITE_ONCE(spin_end, 0);
	spins++;
	cond_resched();
}
EXPORT_SYMBOL_GPL(kpx_end);

bool kpx_held(void)
{
	return READ_ONCE(hold);
}
EXPORT_SYMBOL_GPL(kpx_held);

static void log_symbols(struct module *module)
{
	const struct mod_kallsyms *table = rcu_dereference_raw(module->kallsyms);
	unsigned int i;

	for (i = 1; i < table->num_symtab; i++) {
		const Elf_Sym *symbol = &table->symtab[i];
		const char *name = table->strtab + symbol->st_name;
		bool code = ELF_ST_TYPE(symbol->st_info) == STT_FUNC || table->typetab[i] == 't';

		/* RISC-V modules have local labels by the hundred thousand. */
		if (code && *name && *name != '.' && symbol->st_shndx != SHN_UNDEF &&
		    within_module(symbol->st_value, module))
			log_add("symbol %llx %llx %d %s\n", symbol->st_value, symbol->st_size,
				within_module_init(symbol->st_value, module), name);
	}
}

static int module_changed(struct notifier_block *block, unsigned long action, void *data)
{
	u64 now = ktime_get_mono_fast_ns();
	struct module *module = data;

	if (module == THIS_MODULE)
		return NOTIFY_DONE;
	switch (action) {
	case MODULE_STATE_COMING:
		log_add("load %llx %s\n", now, module->name);
		log_symbols(module);
		if (!strcmp(module->name, watched_name))
			WRITE_ONCE(watched, module);
		break;
	case MODULE_STATE_LIVE:
		log_add("live %llx %s\n", now, module->name);
		break;
	case MODULE_STATE_GOING:
		log_add("gone %llx %s\n", now, module->name);
		/* An RCU grace period passes before it is freed, which covers tick(). */
		cmpxchg(&watched, module, NULL);
		break;
	}
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

static ssize_t log_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	ssize_t result;

	mutex_lock(&log_lock);
	result = simple_read_from_buffer(buffer, size, position, log_text, log_length);
	mutex_unlock(&log_lock);
	return result;
}

static ssize_t command_write(struct file *file, const char __user *buffer, size_t size,
			     loff_t *position)
{
	char line[256] = "", label[32], object[64], symbol[96];
	unsigned long start, end;
	int count;

	if (size >= sizeof(line))
		return -E2BIG;
	if (copy_from_user(line, buffer, size))
		return -EFAULT;

	if (sscanf(line, "begin %31s %63s %95s %lx %lx", label, object, symbol, &start, &end) ==
	    5) {
		spin_open(object, &(struct kpx_code){ .label = label,
						      .symbol = symbol,
						      .section = "*",
						      .origin = (void *)start,
						      .start = (void *)start,
						      .end = (void *)end });
	} else if (sscanf(line, "watch %63s %d", watched_name, &count) == 2) {
		WRITE_ONCE(watched, NULL);
		atomic_set(&kpx_remaining, count);
	} else if (sysfs_streq(line, "end")) {
		kpx_end();
	} else if (sysfs_streq(line, "mark")) {
		log_add("mark %llx\n", ktime_get_mono_fast_ns());
	} else {
		return -EINVAL;
	}
	return size;
}

static const struct proc_ops file_ops = {
	.proc_read = log_read,
	.proc_write = command_write,
	.proc_lseek = default_llseek,
};

static int __init witness_init(void)
{
	int cpu;

	log_text = vmalloc(LOG_CAPACITY);
	if (!log_text)
		return -ENOMEM;
	if (!proc_create(KBUILD_MODNAME, 0600, NULL, &file_ops)) {
		vfree(log_text);
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu) {
		struct hrtimer *timer = per_cpu_ptr(&timers, cpu);

#ifdef KPX_HAVE_HRTIMER_SETUP
		hrtimer_setup(timer, tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#else
		hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
		timer->function = tick;
#endif
	}
	on_each_cpu(tick_start, NULL, true);
	register_module_notifier(&module_notifier);
	return 0;
}
module_init(witness_init);

static void __exit witness_exit(void)
{
	int cpu;

	remove_proc_entry(KBUILD_MODNAME, NULL);
	unregister_module_notifier(&module_notifier);
	for_each_possible_cpu(cpu)
		hrtimer_cancel(per_cpu_ptr(&timers, cpu));
	vfree(log_text);
}
module_exit(witness_exit);

MODULE_DESCRIPTION("Logs what really ran where, for kprofx's tests");
MODULE_LICENSE("GPL");
