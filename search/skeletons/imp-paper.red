; A paper whose every copy launches imps, which are hard to kill.
;vary first=1..CORESIZE-1
;vary second=1..CORESIZE-1
;vary trail=1..CORESIZE-1
;vary decoy=1..CORESIZE-1
start   spl     1
        spl     1
        spl     1
silk    spl     @0, <first
        mov.i   }silk, >silk
again   spl     @0, <second
        mov.i   }again, >again
        spl     #0, <decoy
        add.a   #IMPSTEP, launch
launch  djn.f   imp-8*IMPSTEP, <trail
imp     mov.i   #1, IMPSTEP
