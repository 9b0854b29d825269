;redcode-nano
;name Ember
;author ferromars
;strategy Core clear. It writes DAT over every cell but its own, lap after lap.
;assert CORESIZE == 80

gate    dat     0, ash+1
fire    spl     #0, 0
        mov     ash, >gate
        jmp     -1
ash     dat     0, ash+1-gate
        end     fire
