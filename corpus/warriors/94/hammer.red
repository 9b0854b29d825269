;redcode-94
;name Hammer
;author ferromars
;strategy Self-splitting stone. The SPL keeps feeding processes into the loop, so
;strategy that one hit seldom kills it. Each pass throws two bombs, and all of them
;strategy fall on every eighth cell.
;assert CORESIZE % 8 == 0

step    equ     3032

feed    spl     #2*step, 2*step ; its fields are the stride of both aims
strike  mov     bomb, *bomb
        mov     bomb, @bomb
        add.f   feed, bomb
        jmp     strike
bomb    dat     1, step+1
        end     feed
