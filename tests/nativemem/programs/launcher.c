// Starts a JVM as `java` does, from a program that is not position-independent and takes the
// addresses of malloc and free. Its arguments are libjvm, the JVM's options and a main class.
#include <dlfcn.h>
#include <jni.h>
#include <stdlib.h>

static void *(*volatile allocate)(size_t);
static void (*volatile release)(void *);

int main(int count, char **arguments) {
  allocate = malloc;
  release = free;
  JavaVMOption *options = allocate(count * sizeof *options);
  for (int i = 2; i < count - 1; i++) options[i - 2] = (JavaVMOption){arguments[i], NULL};
  void *library = dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL);
  __typeof__(JNI_CreateJavaVM) *create = library ? dlsym(library, "JNI_CreateJavaVM") : NULL;
  JavaVM *vm;
  JNIEnv *env;
  JavaVMInitArgs setting = {JNI_VERSION_1_8, count - 3, options, JNI_FALSE};
  if (!create || create(&vm, (void **)&env, &setting) != JNI_OK) abort();
  release(options);
  jclass program = (*env)->FindClass(env, arguments[count - 1]);
  jmethodID entry = (*env)->GetStaticMethodID(env, program, "main", "([Ljava/lang/String;)V");
  (*env)->CallStaticVoidMethod(env, program, entry, NULL);
  return (*env)->ExceptionCheck(env) || (*vm)->DestroyJavaVM(vm) != JNI_OK;
}
