//go:build !purego

#include "textflag.h"

// SPREAD fills a register with one byte, given four times.
#define SPREAD(bytes, reg) MOVL $bytes, AX; MOVQ AX, reg; PSHUFD $0, reg, reg

// MATCH marks in hits which of the 16 places at offset hold `\ud` or `\uD`.
#define MATCH(offset, hits) \
	MOVOU   offset(SI)(AX*1), hits \
	MOVOU   offset+1(SI)(AX*1), X6 \
	MOVOU   offset+2(SI)(AX*1), X7 \
	POR     X3, X7                 \
	PCMPEQB X0, hits               \
	PCMPEQB X1, X6                 \
	PCMPEQB X2, X7                 \
	PAND    X6, hits               \
	PAND    X7, hits

// func skipToSurrogate(body []byte) int
// It uses only SSE2, which every amd64 has.
TEXT ·skipToSurrogate(SB), NOSPLIT, $0-32
	MOVQ body_base+0(FP), SI
	MOVQ body_len+8(FP), CX
	SPREAD(0x5c5c5c5c, X0)
	SPREAD(0x75757575, X1)
	SPREAD(0x64646464, X2)
	SPREAD(0x20202020, X3)
	XORQ AX, AX
	SUBQ $34, CX // the last place from which 32 can be tested

loop:
	CMPQ AX, CX
	JGT  done
	MATCH(0, X4)
	MATCH(16, X5)
	POR      X5, X4
	PMOVMSKB X4, DX
	TESTL    DX, DX
	JNZ      done
	ADDQ     $32, AX
	JMP      loop

done:
	MOVQ AX, ret+24(FP)
	RET
