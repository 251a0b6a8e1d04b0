# A made-up recording of 100 samples, 1 ms each. make_capture.c explains the lines.
recording arch=s390x kernel=6.1.0-test command=kprofx-rec%20-a cpus=4 start=10000000000 date=1700000000 recorder=0.1 module=0.2
event name=cpu-clock frequency=1000 time=1 count=100000000 enabled=400000000 running=400000000
thread comm=modprobe pid=100 process=1
thread comm=dd pid=200 process=2
thread comm=a-very-long-nam pid=200 tid=201 process=2

# 1
object kind=kernel name=vmlinux id=aa00aa00aa00aa00
section name=.text address=0x100000 size=0x10000
symbol name=system_call address=0x100000
symbol name=do_one_initcall address=0x100100
symbol name=vfs_write address=0x100200
symbol name=memcpy address=0x100300
symbol name=probe address=0x100400

# 2: the GOT and PLT come before .text.
object name=my_fs id=bb11bb11bb11bb11 base=0x3ff0000 since=10000000000 live=10020000000 until=10060000000 loader=100
section name=.text address=0x3ff0800 size=0x1000 exact=1
section name=.data address=0x3ff2000 size=0x100 data=1
section name=.init.text address=0x3ff8000 size=0x200 init=1
symbol name=my_write address=0x3ff0800
symbol name=walk address=0x3ff0900
symbol name=probe address=0x3ff0a00 file=pci.c
symbol name=probe address=0x3ff0b00 file=usb.c
symbol name=my_init address=0x3ff8000

# 3: the same build again, elsewhere.
object name=my_fs id=bb11bb11bb11bb11 base=0x4ff0000 since=10061000000 live=10062000000 loader=100
section name=.text address=0x4ff0800 size=0x1000 exact=1
symbol name=my_write address=0x4ff0800
symbol name=flush.isra.0 address=0x4ff0c00

# 4
object kind=file name=dd id=cc22cc22cc22cc22
section name=.text address=0x1000 size=0x1000
symbol name=main address=0x1000
symbol name=_ZN2io4copyEi address=0x1100
symbol name=_ZN2io4copyEPc address=0x1200
mapping process=2 bias=0x550000

# 5 and 6
object name=idle_mod id=dd33dd33dd33dd33 base=0x5ff0000 found=1 since=10000000000
section name=.text address=0x5ff0000 size=0x100
object name=bad_init id=ee44ee44ee44ee44 base=0x6ff0000 since=10070000000 until=10075000000 failed=1 loader=100
section name=.init.text address=0x6ff0000 size=0x100 init=1

samples n=12 stack=2:0x3ff8010,1:0x100120,1:0x100010
samples n=6 stack=1:0x100310,2:0x3ff8020,1:0x100120,1:0x100010
samples n=2 thread=2 cpu=1 stack=4:0x1010
samples n=20 thread=2 cpu=1 time=10021000000 stack=2:0x3ff0810,1:0x100220,1:0x100010,4:0x1020
samples n=10 thread=2 cpu=1 stack=2:0x3ff0910,2:0x3ff0920,2:0x3ff0920,2:0x3ff0830,1:0x100220,1:0x100010,4:0x1020
samples n=3 thread=3 cpu=2 stack=2:0x3ff0a10,cut
samples n=4 thread=3 cpu=2 stack=2:0x3ff0b10,cut
samples n=2 thread=3 cpu=2 stack=2:0x3ff1000,cut
samples n=15 thread=2 cpu=1 time=10080000000 stack=3:0x4ff0818,1:0x100220,1:0x100010,4:0x1020
samples n=14 thread=2 cpu=3 stack=1:0x100310,3:0x4ff0840,1:0x100220,1:0x100010,4:0x1020
samples n=2 thread=2 cpu=3 stack=3:0x4ff0c04,3:0x4ff0850,1:0x100220,1:0x100010,4:0x1020
samples n=5 thread=2 cpu=3 stack=4:0x1110,missing,4:0x1030
samples n=3 thread=2 cpu=3 stack=4:0x1210,4:0x1040
samples n=1 thread=2 cpu=3 stack=1:0x100410
samples n=1 thread=2 cpu=3 stack=0xdead0000
end time=10200000000
