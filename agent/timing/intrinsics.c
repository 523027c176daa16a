#include "agent/timing/intrinsics.h"

// A method is its name and as much of its descriptor as tells it from the other overloads.
static const struct {
  const char *holder, *methods;
} INTRINSICS[] = {
    {"java/lang/Object", "<init>( "},
    {"java/lang/Math",
     "abs(D sin( cos( tan( atan2( sqrt( log( log10( pow( exp( min(I max(I addExact( "
     "subtractExact( multiplyExact( incrementExact( decrementExact( negateExact( "},
    {"java/lang/Boolean", "valueOf(Z booleanValue( "},
    {"java/lang/Byte", "valueOf(B byteValue( "},
    {"java/lang/Character", "valueOf(C charValue( reverseBytes( "},
    {"java/lang/Short", "valueOf(S shortValue( reverseBytes( "},
    {"java/lang/Integer",
     "valueOf(I intValue( toString(I) bitCount( reverseBytes( numberOfLeadingZeros( "
     "numberOfTrailingZeros( "},
    {"java/lang/Long",
     "valueOf(J longValue( bitCount( reverseBytes( numberOfLeadingZeros( numberOfTrailingZeros( "},
    {"java/lang/Float", "valueOf(F floatValue( floatToIntBits( "},
    {"java/lang/Double", "valueOf(D doubleValue( doubleToLongBits( "},
    {"java/lang/String",
     "<init>(Ljava/lang/String;) equals( compareTo(Ljava/lang/String;) "
     "indexOf(Ljava/lang/String;) "},
    {"java/lang/StringBuilder",
     "<init>() <init>(I <init>(Ljava/lang/String; append(C append(I append(Ljava/lang/String;) "
     "toString( "},
    {"java/lang/StringBuffer",
     "<init>() <init>(I <init>(Ljava/lang/String; append(C append(I append(Ljava/lang/String;) "
     "toString( "},
    {"java/lang/ref/Reference", "get( "},
    {"java/lang/reflect/Method", "invoke( "},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean( "},
    {"java/util/Arrays",
     "equals([C copyOf([Ljava/lang/Object;IL copyOfRange([Ljava/lang/Object;IIL "},
    {"java/nio/Buffer", "checkIndex(I) "},
    {"java/math/BigInteger",
     "multiplyToLen( implSquareToLen( implMulAdd( implMontgomeryMultiply( implMontgomerySquare( "},
    {"sun/nio/cs/ISO_8859_1$Encoder", "encodeISOArray( "},
    {"sun/misc/Unsafe",
     "getAndAddInt( getAndAddLong( getAndSetInt( getAndSetLong( getAndSetObject( "},
    {"sun/security/provider/SHA", "implCompress0( "},
    {"sun/security/provider/SHA2", "implCompress0( "},
    {"sun/security/provider/SHA5", "implCompress0( "},
    {"sun/security/provider/DigestBase", "implCompressMultiBlock0( "},
    {"com/sun/crypto/provider/AESCrypt", "implEncryptBlock( implDecryptBlock( "},
    {"com/sun/crypto/provider/CipherBlockChaining", "implEncrypt( implDecrypt( "},
    {"com/sun/crypto/provider/GHASH", "processBlocks( "},
};

static bool is_among(const char *methods, const struct class_method *method) {
  for (const char *at = methods; *at != '\0'; at = strchr(at, ' ') + 1) {
    const char *descriptor = strchr(at, '(');
    size_t size = strcspn(descriptor, " ");
    if (text_equal(method->name, (struct text){at, (size_t)(descriptor - at)}) &&
        size <= method->descriptor.size &&
        memcmp(descriptor, method->descriptor.bytes, size) == 0) {
      return true;
    }
  }
  return false;
}

bool is_intrinsic_in_jdk8(const struct class_method *method) {
  for (size_t i = 0; i < sizeof INTRINSICS / sizeof *INTRINSICS; i++) {
    if (text_equal(method->holder, text_of(INTRINSICS[i].holder))) {
      return is_among(INTRINSICS[i].methods, method);
    }
  }
  return false;
}
