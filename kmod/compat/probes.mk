# SPDX-License-Identifier: GPL-2.0
# Features that the preprocessor cannot see for itself.

# $(call kprofx_probe,MACRO,WORD,HEADER) defines MACRO if the kernel's HEADER has WORD.
kprofx_probe = $(shell grep -qsw $(2) $(srctree)/include/$(3) && echo -D$(1))

ccflags-y += $(call kprofx_probe,HAVE_TIMER_DELETE_SYNC,timer_delete_sync,linux/timer.h)
ccflags-y += $(call kprofx_probe,HAVE_SYSTEM_DFL_WQ,system_dfl_wq,linux/workqueue.h)
