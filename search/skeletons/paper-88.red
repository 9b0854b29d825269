; A paper in the '88 instructions: eight processes each copy a line, and split to the copy.
;vary step=MAXLENGTH..CORESIZE-MAXLENGTH
;vary target=1..CORESIZE-1
;vary other=1..CORESIZE-1
start   spl     1
        spl     1
        spl     1
count   mov     #8, count
copy    mov     <count, <split
split   spl     @split, step
        mov     bomb, <target
        mov     bomb, <other
        jmz     count, count
        mov     0, -1
bomb    dat     <IMPSTEP, <2*IMPSTEP
