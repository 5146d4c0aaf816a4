//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA  wanted<>+0(SB)/4, $"\"\\\x1f\x00"
GLOBL wanted<>(SB), RODATA|NOPTR, $4

#define SRC     SI
#define AT      AX  // the next byte to read
#define END     CX
#define TOKEN   DX  // the byte that was read last
#define COUNT   R9 // the number of nodes
#define CHILD   R13 // the node of the value being read
#define PARENT  DI  // the node of the container being read
#define PARENTN R10 // the index of PARENT in nodes
#define CLOSER  R8  // the bracket that ends PARENT
#define NAMES   R11 // the nameSet of PARENT; the sets of outer containers are on the stack
#define DEPTH   R12
#define SAFE    R14 // the last place from which 64 bytes can be loaded

#define QUOTES      Y0
#define BACKSLASHES Y1
#define CONTROLS    Y2
#define ZEROS       Y8

#define MAXDEPTH 64

// READ skips white space and reads the next byte into TOKEN.
#define READ(again, done) \
again:                              \
	MOVBLZX (SRC)(AT*1), TOKEN; \
	INCQ    AT;                 \
	CMPL    TOKEN, $' ';        \
	JHI     done;               \
	MOVQ    $0x100002600, BX;   \
	BTQ     TOKEN, BX;          \
	JCS     again;              \
	JMP     decline;            \
done:

// DIGITS skips one or more digits, and leaves the byte after them in TOKEN.
#define DIGITS(again) \
	MOVBLZX (SRC)(AT*1), BX;    \
	SUBL    $'0', BX;           \
	CMPL    BX, $9;             \
	JHI     decline;            \
again:                              \
	INCQ    AT;                 \
	MOVBLZX (SRC)(AT*1), TOKEN; \
	LEAL    -'0'(TOKEN), BX;    \
	CMPL    BX, $9;             \
	JLS     again

// ENDS sets a bit in mask for each quote, among the 32 bytes at offset, that may end a string. That
// is every quote except one that follows exactly one backslash.
#define ENDS(offset, mask) \
	VPCMPEQB  offset(SRC)(AT*1), QUOTES, Y3;        \
	VPCMPEQB  offset-1(SRC)(AT*1), BACKSLASHES, Y4; \
	VPCMPEQB  offset-2(SRC)(AT*1), BACKSLASHES, Y5; \
	VPANDN    Y4, Y5, Y5;                           \
	VPANDN    Y3, Y5, Y3;                           \
	VPMOVMSKB Y3, mask

// NODE turns a node's number into its address.
#define NODE(reg) IMUL3Q $node__size, reg, reg; ADDQ nodes_base+40(FP), reg

// func scanVector(src []byte, start, end int, nodes []node) int
TEXT ·scanVector(SB), 0, $512-72
	MOVQ         src_base+0(FP), SRC
	MOVQ         src_len+8(FP), SAFE
	SUBQ         $64, SAFE
	MOVQ         start+24(FP), AT
	MOVQ         end+32(FP), END
	MOVQ         nodes_len+48(FP), COUNT
	LEAQ         -1(COUNT), CHILD
	NODE(CHILD)
	VPBROADCASTB wanted<>+0(SB), QUOTES
	VPBROADCASTB wanted<>+1(SB), BACKSLASHES
	VPBROADCASTB wanted<>+2(SB), CONTROLS
	VPXOR        ZEROS, ZEROS, ZEROS
	XORQ         DEPTH, DEPTH
	READ(root, open)

	// CHILD is a container, and becomes the parent.
	CMPQ DEPTH, $MAXDEPTH
	JAE  decline
	MOVQ NAMES, (SP)(DEPTH*8)
	INCQ DEPTH
	XORQ NAMES, NAMES
	MOVQ CHILD, PARENT
	LEAQ -1(COUNT), PARENTN
	LEAL 2(TOKEN), CLOSER
	ORB  $const_expanded, node_flags(PARENT)
	READ(inside, first)
	CMPL TOKEN, CLOSER
	JEQ  close
	MOVL COUNT, node_first(PARENT)

element:
	CMPQ    COUNT, nodes_cap+56(FP)
	JAE     full
	MOVQ    COUNT, CHILD
	NODE(CHILD)
	INCQ    COUNT
	VMOVDQU ZEROS, (CHILD)
	MOVL    PARENTN, node_parent(CHILD)
	CMPL    CLOSER, $']'
	JEQ     value

	// Decline a name that has escapes, or space before its colon. BX advances to the name's end.
	CMPL      TOKEN, $'"'
	JNE       decline
	MOVQ      AT, BX
	CMPQ      AT, SAFE
	JGT       nameByte
	VMOVDQU   (SRC)(AT*1), Y3
	VPCMPEQB  Y3, QUOTES, Y4
	VPCMPEQB  Y3, BACKSLASHES, Y5
	VPMAXUB   Y3, CONTROLS, Y3
	VPCMPEQB  Y3, CONTROLS, Y3
	VPOR      Y4, Y5, Y4
	VPOR      Y4, Y3, Y3
	VPMOVMSKB Y3, BX
	TZCNTL    BX, BX
	ADDQ      AT, BX

nameByte:
	LEAQ    2(BX), TOKEN
	CMPQ    TOKEN, END
	JAE     decline
	CMPW    (SRC)(BX*1), $0x3a22 // ":
	JEQ     named
	MOVBLZX (SRC)(BX*1), TOKEN
	INCQ    BX
	CMPL    TOKEN, $'"'
	JEQ     decline
	CMPL    TOKEN, $'\\'
	JEQ     decline
	CMPL    TOKEN, $' '
	JAE     nameByte
	JMP     decline

named:
	SUBQ    AT, BX
	MOVL    AT, node_name(CHILD)
	MOVL    BX, node_nameLen(CHILD)
	IMUL3L  $const_lengthWeight, BX, BX
	ADDB    (SRC)(AT*1), BX
	ADDB    -3(SRC)(TOKEN*1), BX // BX is now the hash that scanner.name computes
	MOVQ    TOKEN, AT
	BTSQ    BX, NAMES
	JCC     colon
	ORB     $const_mayRepeat, node_flags(PARENT)
	READ(colon, value)
	LEAQ -1(AT), BX
	MOVL BX, node_start(CHILD)
	MOVB TOKEN, node_kind(CHILD)
	CMPL TOKEN, $'"'
	JEQ  string
	CMPL TOKEN, $'{'
	JEQ  open
	CMPL TOKEN, $'['
	JEQ  open
	JMP  scalar

longer:
	ADDQ $64, AT

string:
	CMPQ AT, SAFE
	JGT  stringByte
	ENDS(0, DX)
	ENDS(32, BX)
	SHLQ   $32, BX
	ORQ    BX, DX
	JZ     longer
	TZCNTQ DX, DX
	ADDQ   DX, AT

quote:
	// The quote at AT ends the string if an even number of backslashes is before it.
	MOVQ AT, BX

backslash:
	DECQ  BX
	CMPB  (SRC)(BX*1), $'\\'
	JEQ   backslash
	SUBQ  AT, BX
	INCQ  AT
	TESTB $1, BX
	JZ    string
	CMPQ  AT, END
	JAE   decline

valueEnd:
	MOVL AT, node_end(CHILD)
	READ(after, separator)
	CMPL TOKEN, $','
	JNE  last
	MOVL COUNT, node_next(CHILD)
	READ(comma, another)
	JMP  element

last:
	CMPL TOKEN, CLOSER
	JNE  decline

close:
	MOVL    AT, node_end(PARENT)
	MOVQ    NAMES, BX // fold NAMES as nameSet.folded does
	SHRQ    $32, BX
	ORL     NAMES, BX
	MOVL    BX, NAMES
	SHRL    $16, BX
	ORL     NAMES, BX
	MOVW    BX, node_names(PARENT)
	DECQ    DEPTH
	JZ      closed
	MOVQ    (SP)(DEPTH*8), NAMES
	MOVQ    PARENT, CHILD
	MOVL    node_parent(CHILD), PARENTN
	MOVQ    PARENTN, PARENT
	NODE(PARENT)
	MOVBLZX node_kind(PARENT), CLOSER
	ADDL    $2, CLOSER
	CMPQ    AT, END
	JB      after
	JMP     decline

stringByte:
	CMPQ AT, END
	JAE  decline
	CMPB (SRC)(AT*1), $'"'
	JEQ  quote
	INCQ AT
	JMP  stringByte

scalar:
	CMPL TOKEN, $'-'
	JEQ  number
	DECQ AT
	CMPL TOKEN, $'9'
	JLS  number
	ADDQ $4, AT
	CMPQ AT, END
	JAE  decline
	MOVL -4(SRC)(AT*1), BX
	CMPL BX, $0x65757274    // true
	JEQ  valueEnd
	CMPL BX, $0x6c6c756e    // null
	JEQ  valueEnd
	CMPL BX, $0x736c6166    // fals
	JNE  decline
	CMPB (SRC)(AT*1), $'e'
	JNE  decline
	INCQ AT
	JMP  valueEnd

number:
	CMPB    (SRC)(AT*1), $'0'
	JNE     integer
	INCQ    AT
	MOVBLZX (SRC)(AT*1), TOKEN
	JMP     fraction

integer:
	DIGITS(integerDigit)

fraction:
	CMPL TOKEN, $'.'
	JNE  exponent
	INCQ AT
	DIGITS(fractionDigit)

exponent:
	ORL  $0x20, TOKEN
	CMPL TOKEN, $'e'
	JNE  valueEnd
	INCQ AT
	CMPB (SRC)(AT*1), $'+'
	JEQ  sign
	CMPB (SRC)(AT*1), $'-'
	JNE  power

sign:
	INCQ AT

power:
	DIGITS(powerDigit)
	JMP valueEnd

closed:
	CMPQ AT, END
	JEQ  return

decline:
	MOVQ $const_declined, COUNT
	JMP  return

full:
	MOVQ $const_noRoom, COUNT

return:
	MOVQ COUNT, ret+64(FP)
	VZEROUPPER
	RET
