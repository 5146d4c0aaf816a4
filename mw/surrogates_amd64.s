//go:build !purego

#include "textflag.h"

DATA  chars<>+0(SB)/5, $"\\ud \xed"
GLOBL chars<>(SB), RODATA|NOPTR, $5

// MATCH sets a byte of hits for each of the 32 positions from offset that starts with `\ud`, `\uD` or the byte ED.
#define MATCH(offset, hits) \
	VPCMPEQB offset(SI)(AX*1), Y0, hits; \
	VPCMPEQB offset+1(SI)(AX*1), Y1, Y7; \
	VPAND    Y7, hits, hits;             \
	VPOR     offset+2(SI)(AX*1), Y3, Y7; \
	VPCMPEQB Y7, Y2, Y7;                 \
	VPAND    Y7, hits, hits;             \
	VPCMPEQB offset(SI)(AX*1), Y4, Y7;   \
	VPOR     Y7, hits, hits

// func skipToSurrogateAVX2(body []byte) int
TEXT ·skipToSurrogateAVX2(SB), NOSPLIT, $0-32
	MOVQ         body_base+0(FP), SI
	MOVQ         body_len+8(FP), CX
	VPBROADCASTB chars<>+0(SB), Y0
	VPBROADCASTB chars<>+1(SB), Y1
	VPBROADCASTB chars<>+2(SB), Y2
	VPBROADCASTB chars<>+3(SB), Y3
	VPBROADCASTB chars<>+4(SB), Y4
	MOVQ         $-64, AX
	SUBQ         $66, CX           // the last offset at which 64 positions can be tested

loop:
	ADDQ      $64, AX
	CMPQ      AX, CX
	JGT       done
	MATCH(0, Y5)
	MATCH(32, Y6)
	VPOR      Y5, Y6, Y5
	VPMOVMSKB Y5, DX
	TESTL     DX, DX
	JZ        loop

done:
	MOVQ AX, ret+24(FP)
	VZEROUPPER
	RET
