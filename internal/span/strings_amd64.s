//go:build !purego

#include "textflag.h"

DATA  chars<>+0(SB)/4, $"\"\\\x1f\x00"
GLOBL chars<>(SB), RODATA|NOPTR, $4

// A VPSHUFB table that has n, r and t, each at the index of its low four bits. The quote
// has the same low bits as r, so it is compared separately.
DATA  escapes<>+0(SB)/8, $"\xff\x00r\x00t\x00\x00\x00"
DATA  escapes<>+8(SB)/8, $"\x00\x00\x00\x00\x00\x00n\x00"
GLOBL escapes<>(SB), RODATA|NOPTR, $16

// func validRun(src []byte, i int) int
TEXT ·validRun(SB), NOSPLIT, $0-40
	MOVQ           src_base+0(FP), SI
	MOVQ           src_len+8(FP), CX
	MOVQ           i+24(FP), AX
	VPBROADCASTB   chars<>+0(SB), Y0
	VPBROADCASTB   chars<>+1(SB), Y1
	VPBROADCASTB   chars<>+2(SB), Y2
	VBROADCASTI128 escapes<>(SB), Y3
	SUBQ           $33, CX
	JMP            test

valid:
	ADDQ $32, AX

test:
	CMPQ      AX, CX
	JGT       done
	VMOVDQU   (SI)(AX*1), Y4
	VMOVDQU   1(SI)(AX*1), Y5
	VPSHUFB   Y5, Y3, Y6
	VPCMPEQB  Y5, Y6, Y6
	VPCMPEQB  Y5, Y0, Y5
	VPOR      Y5, Y6, Y6 // the next byte is n, r, t or a quote
	VPCMPEQB  Y4, Y1, Y5
	VPANDN    Y5, Y6, Y6 // backslashes before anything else
	VPMAXUB   Y2, Y4, Y4
	VPCMPEQB  Y2, Y4, Y4 // control characters
	VPOR      Y4, Y6, Y6
	VPMOVMSKB Y6, DX
	TESTL     DX, DX
	JZ        valid
	TZCNTL    DX, DX
	ADDQ      DX, AX

done:
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET
