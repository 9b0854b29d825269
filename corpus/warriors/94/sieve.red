;redcode-94
;name Sieve
;author ferromars
;strategy Imp gate. It attacks nobody, and only decrements one cell behind it in
;strategy every cycle. An imp that arrives there is spoilt before it can move on.
;assert 1

wait    jmp     wait, <wait-9
        end     wait
