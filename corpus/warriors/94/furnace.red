;redcode-94
;name Furnace
;author ferromars
;strategy Core clear. It writes DAT over every cell but its own, one after another,
;strategy lap after lap.
;assert 1

gate    dat     0, ash+1
fire    spl     #0, 0
        mov     ash, >gate
        mov     ash, >gate
        jmp     -2
ash     dat     0, ash+1-gate   ; falls on the gate at last, and so restarts it
        end     fire
