//go:build !purego

#include "textflag.h"

DATA  chars<>+0(SB)/4, $"\"\\\x1f\x00"
GLOBL chars<>(SB), RODATA|NOPTR, $4

// Each of the usual escapes, in the place of its low four bits. The quote shares r's.
DATA  escapes<>+0(SB)/8, $"\xff\x00r\x00t\x00\x00\x00"
DATA  escapes<>+8(SB)/8, $"\x00\x00\x00\x00\x00\x00n\x00"
GLOBL escapes<>(SB), RODATA|NOPTR, $16

// ENDS marks, of the 32 bytes at offset, the quotes that do not follow exactly one backslash.
#define ENDS(offset, mask) \
	VPCMPEQB  offset(SI)(AX*1), Y0, Y2;   \
	VPCMPEQB  offset-1(SI)(AX*1), Y1, Y3; \
	VPCMPEQB  offset-2(SI)(AX*1), Y1, Y4; \
	VPANDN    Y3, Y4, Y4;                 \
	VPANDN    Y2, Y4, Y2;                 \
	VPMOVMSKB Y2, mask

// func nextQuote(src []byte, i int) (at int, plain bool)
TEXT ·nextQuote(SB), NOSPLIT, $0-41
	CMPB         ·hasAVX2(SB), $0
	JEQ          declined
	MOVQ         src_base+0(FP), SI
	MOVQ         src_len+8(FP), CX
	MOVQ         i+24(FP), AX
	VPBROADCASTB chars<>+0(SB), Y0
	VPBROADCASTB chars<>+1(SB), Y1
	SUBQ         $64, CX
	CMPQ         AX, CX
	JGT          nearEnd

	// Most strings are short, and only those are worth calling plain.
	ENDS(0, DX)
	VPMOVMSKB Y3, BX
	TESTL     DX, DX
	JZ        long
	LEAL      -1(DX), R8
	XORL      DX, R8          // the bits up to the quote
	TESTL     R8, BX
	SETEQ     plain+40(FP)
	JMP       found

long:
	MOVB $0, plain+40(FP)
	SUBQ $32, AX

next:
	ADDQ $64, AX
	CMPQ AX, CX
	JGT  nearEnd
	ENDS(0, DX)
	ENDS(32, BX)
	SHLQ $32, BX
	ORQ  BX, DX
	JZ   next

found:
	TZCNTQ DX, DX
	ADDQ   DX, AX
	MOVQ   AX, at+32(FP)
	VZEROUPPER
	RET

nearEnd:
	VZEROUPPER

declined:
	MOVQ $-1, at+32(FP)
	MOVB $0, plain+40(FP)
	RET

// func soundRun(src []byte, i int) int
TEXT ·soundRun(SB), NOSPLIT, $0-40
	MOVQ           src_base+0(FP), SI
	MOVQ           src_len+8(FP), CX
	MOVQ           i+24(FP), AX
	CMPB           ·hasAVX2(SB), $0
	JEQ            declined
	VPBROADCASTB   chars<>+0(SB), Y0
	VPBROADCASTB   chars<>+1(SB), Y1
	VPBROADCASTB   chars<>+2(SB), Y2
	VBROADCASTI128 escapes<>(SB), Y3
	SUBQ           $33, CX
	JMP            test

sound:
	ADDQ $32, AX

test:
	CMPQ      AX, CX
	JGT       done
	VMOVDQU   (SI)(AX*1), Y4
	VMOVDQU   1(SI)(AX*1), Y5
	VPSHUFB   Y5, Y3, Y6
	VPCMPEQB  Y5, Y6, Y6
	VPCMPEQB  Y5, Y0, Y5
	VPOR      Y5, Y6, Y6 // the next byte makes a usual escape
	VPCMPEQB  Y4, Y1, Y5
	VPANDN    Y5, Y6, Y6 // backslashes before anything else
	VPMAXUB   Y2, Y4, Y4
	VPCMPEQB  Y2, Y4, Y4 // control characters
	VPOR      Y4, Y6, Y6
	VPMOVMSKB Y6, DX
	TESTL     DX, DX
	JZ        sound
	TZCNTL    DX, DX
	ADDQ      DX, AX

done:
	VZEROUPPER

declined:
	MOVQ AX, ret+32(FP)
	RET
