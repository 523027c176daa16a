// The only instructions whose faults safe_read.c recovers from. None of them touches the stack,
// so a fault anywhere in the range can resume at safe_load_failed.

.macro function name
  .globl \name
  .hidden \name
  .type \name, @function
\name:
.endm

  .text
  .cfi_startproc
function safe_load_begin
function safe_load_u64
  movq (%rdi), %rax
  ret
function safe_load_u32
  movl (%rdi), %eax
  ret
function safe_load_u16
  movzwl (%rdi), %eax
  ret
function safe_load_u8
  movzbl (%rdi), %eax
  ret
function safe_load_bytes
  movq %rdx, %rcx
  rep movsb
  movl $1, %eax
  ret
function safe_load_failed
  xorl %eax, %eax
  ret
  .cfi_endproc

  .section .note.GNU-stack, "", @progbits
