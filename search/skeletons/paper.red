; Eight processes copy eight lines to three places, and each copy does the same. On the way they
; scatter bombs.
;vary first=1..CORESIZE-1
;vary second=1..CORESIZE-1
;vary third=1..CORESIZE-1
;vary source=1..CORESIZE-1
;vary target=1..CORESIZE-1
start   spl     1
        spl     1
        spl     1
silk    spl     @0, <first
        mov.i   }silk, >silk
again   spl     @0, <second
        mov.i   }again, >again
        mov.i   #1, {1
        mov.i   source, {target
        mov.i   {again, <last
last    djn.f   @0, >third
