; A stone for the scanners that beat paper, and a paper for all else. Both are copied far away.
;quickscan
;vary first=1..CORESIZE-1
;vary second=1..CORESIZE-1
;vary third=1..CORESIZE-1
;vary source=1..CORESIZE-1
;vary target=1..CORESIZE-1
;vary step=1..CORESIZE-1
;vary throws=CORESIZE/8..CORESIZE/2
;vary trail=1..CORESIZE-1
;vary here=MAXLENGTH..CORESIZE-MAXLENGTH
;vary there=MAXLENGTH..CORESIZE-MAXLENGTH
start   spl     1, silk+8
        spl     1, stone+8
        spl     1
        mov.i   <start+1, {one
one     spl     here
        mov.i   <start, {other
other   jmp     there
silk    spl     @0, <first
        mov.i   }silk, >silk
again   spl     @0, <second
        mov.i   }again, >again
        mov.i   #1, {1
        mov.i   source, {target
        mov.i   {again, <last
last    djn.f   @0, >third
stone   spl     #0, 0
        spl     #0, 0
throw   mov.i   bomb, hit-step*throws
hit     add.ab  #step, throw
        djn.f   throw, <trail
        dat     0, 0
        dat     0, 0
bomb    dat     >-1, >1
