; A scanner in the '88 instructions. It stuns what it finds, and clears the core once it has hit itself.
;vary step=1..CORESIZE-1
;vary scans=CORESIZE/8..CORESIZE/2
start   add     #step, scan
scan    jmz     start, start-step*scans
        mov     trap, @scan
        mov     stun, <scan
        add     #1, scan
        jmn     start, start
stun    spl     0, 0
        mov     bomb, <start-2
trap    jmp     -1, 0
bomb    dat     <-12, <-12
