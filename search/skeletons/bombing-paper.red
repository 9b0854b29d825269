; A paper whose copies lay carpets of a bomb that stops imps.
;vary first=1..CORESIZE-1
;vary second=1..CORESIZE-1
;vary third=1..CORESIZE-1
;vary target=1..CORESIZE-1
;vary apart=MAXLENGTH..CORESIZE-MAXLENGTH
start   spl     1
        spl     1
        spl     1
        for     MAXLENGTH > 12
        mov.i   {silk, {twin
twin    spl     apart+8
        rof
silk    spl     @8*(MAXLENGTH > 12), }first
        mov.i   }silk, >silk
again   spl     @0, }second
        mov.i   }again, >again
        mov.i   bomb, >target
        mov.i   {again, <last
last    jmz.f   @0, >third
bomb    dat     <IMPSTEP, <2*IMPSTEP
