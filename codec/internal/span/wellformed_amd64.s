//go:build !purego

#include "textflag.h"

// SPREAD fills a register with one byte, given four times.
#define SPREAD(bytes, reg) MOVL $bytes, AX; MOVQ AX, reg; PSHUFD $0, reg, reg

// ALLOW marks in X10 the places where the next byte, in X9, is that of reg.
#define ALLOW(reg) MOVO X9, X11; PCMPEQB reg, X11; POR X11, X10

// func wellFormedPrefix(src []byte) int
// It uses only SSE2, which every amd64 has.
TEXT ·wellFormedPrefix(SB), NOSPLIT, $0-32
	MOVQ src_base+0(FP), SI
	MOVQ src_len+8(FP), CX
	SPREAD(0x5c5c5c5c, X0) // backslash
	SPREAD(0x6e6e6e6e, X1) // n
	SPREAD(0x74747474, X2) // t
	SPREAD(0x72727272, X3) // r
	SPREAD(0x22222222, X4) // quote
	SPREAD(0x1f1f1f1f, X5) // the last control character
	XORQ AX, AX
	SUBQ $17, CX           // the last place from which 16 can be tested

loop:
	CMPQ     AX, CX
	JGT      done
	MOVOU    (SI)(AX*1), X8
	MOVOU    1(SI)(AX*1), X9
	MOVO     X9, X10
	PCMPEQB  X0, X10
	ALLOW(X1)
	ALLOW(X2)
	ALLOW(X3)
	ALLOW(X4)
	MOVO     X8, X11
	PCMPEQB  X0, X11
	PANDN    X11, X10 // backslashes before anything else
	PMAXUB   X5, X8
	PCMPEQB  X5, X8   // control characters
	POR      X8, X10
	PMOVMSKB X10, DX
	TESTL    DX, DX
	JNZ      done
	ADDQ     $16, AX
	JMP      loop

done:
	MOVQ AX, ret+24(FP)
	RET
