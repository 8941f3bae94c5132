#include <tc/codegen/reserved_names.h>

#include <algorithm>
#include <array>
#include <string>

namespace tc {
namespace {

// Each list has its names between spaces. A test tries every name in the installed headers.

constexpr std::string_view kWords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype"
    " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int"
    " long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using"
    " virtual void volatile wchar_t while xor xor_eq blockDim blockIdx gridDim threadIdx warpSize tc tc_bfloat16"
    " tc_float16 I L_ctermid L_cuserid L_tmpnam P_tmpdir assert complex errno i386 imaginary linux math_errhandling"
    " noreturn stderr stdin stdout unix BUFSIZ CHAR_BIT CLOCKS_PER_SEC EDOM EILSEQ EOF ERANGE INFINITY NAN NULL ";

constexpr auto kMacroPrefixes =
    std::to_array<std::string_view>({"DBL_", "EXIT_", "FLT_", "FP_", "HUGE_", "LDBL_", "M_", "SEEK_", "TC_REWRITE_"});
constexpr auto kMacroSuffixes = std::to_array<std::string_view>({"_MAX", "_MIN", "_WIDTH"});

/// What `<stdio.h>`, `<stdlib.h>`, `<math.h>` and the other headers that nvcc includes declare, and the main system
/// calls.
constexpr std::string_view kCLibrary =
    " FILE _edata _end _exit _fini _init _start _tolower _toupper a64l abort abs access acos acosh aligned_alloc"
    " alloca arc4random arc4random_buf arc4random_uniform asctime asin asinh asprintf assert assert_perror atan atan2"
    " atanh atexit atof atoi atol bcmp bcopy be16toh be32toh be64toh blkcnt64_t blkcnt_t blksize_t brk bsearch bzero"
    " cabs caddr_t calloc canonicalize canonicalize_file_name carg cbrt ceil cexp cimag clearenv clearerr clock"
    " clock_adjtime clock_getcpuclockid clock_getres clock_gettime clock_nanosleep clock_settime clock_t clockid_t"
    " clog close comparison_fn_t conj cookie_close_function_t cookie_io_functions_t cookie_read_function_t"
    " cookie_seek_function_t cookie_write_function_t copysign cos cosh cpow creal csqrt ctermid ctime cuserid daddl"
    " daddr_t daylight ddivl dev_t dfmal difftime div div_t dmull double_t dprintf drand48 drem dsqrtl dsubl dup dup2"
    " dysize ecvt environ erand48 erf erfc exit exp exp10 exp2 explicit_bzero expm1 f32addf32x f32addf64 f32addf64x"
    " f32divf32x f32divf64 f32divf64x f32fmaf32x f32fmaf64 f32fmaf64x f32mulf32x f32mulf64 f32mulf64x f32sqrtf32x"
    " f32sqrtf64 f32sqrtf64x f32subf32x f32subf64 f32subf64x f32xaddf64 f32xaddf64x f32xdivf64 f32xdivf64x f32xfmaf64"
    " f32xfmaf64x f32xmulf64 f32xmulf64x f32xsqrtf64 f32xsqrtf64x f32xsubf64 f32xsubf64x f64addf64x f64divf64x"
    " f64fmaf64x f64mulf64x f64sqrtf64x f64subf64x fabs fadd fclose fcloseall fcvt fd_mask fd_set fdim fdiv fdopen"
    " feclearexcept fegetenv fegetround fenv_t feof feraiseexcept ferror fesetenv fesetround fetestexcept fexcept_t"
    " fflush ffma ffs fgetc fgetpos fgets fileno finite float_t flockfile floor fma fmax fmaximum fmaximum_mag"
    " fmaximum_mag_num fmaximum_num fmaxmag fmemopen fmin fminimum fminimum_mag fminimum_mag_num fminimum_num fminmag"
    " fmod fmul fopen fopencookie fork fpclassify fpos64_t fpos_t fprintf fputc fputs fread free freopen frexp fromfp"
    " fromfpx fsblkcnt64_t fsblkcnt_t fscanf fseek fseeko fsetpos fsfilcnt64_t fsfilcnt_t fsid_t fsqrt fsub ftell"
    " ftello ftrylockfile funlockfile fwrite gamma gcvt getc getchar getdate getdate_err getdelim getenv getline"
    " getloadavg getpayload getpt getsubopt getw gid_t gmtime grantpt htobe16 htobe32 htobe64 htole16 htole32 htole64"
    " hypot id_t ilogb imaxabs imaxdiv imaxdiv_t initstate ino64_t ino_t isalnum isalpha isascii isblank iscntrl"
    " isctype isdigit isfinite isgraph isgreater isgreaterequal isinf isless islessequal islessgreater islower isnan"
    " isnormal isprint ispunct isspace issubnormal isunordered isupper isxdigit j0 j1 jmp_buf jn jrand48 key_t kill"
    " l64a labs lcong48 ldexp ldiv ldiv_t le16toh le32toh le64toh lgamma link llabs lldiv lldiv_t llogb llrint llround"
    " locale_t localeconv localtime loff_t log log10 log1p log2 logb longjmp lrand48 lrint lround main malloc"
    " max_align_t mblen mbstowcs mbtowc memccpy memchr memcmp memcpy memfrob memmem memmove mempcpy memset mkdtemp"
    " mkostemp mkostemps mkstemp mkstemps mktemp mktime mmap mode_t modf mrand48 munmap nan nanosleep nearbyint"
    " nextafter nextdown nexttoward nextup nlink_t nrand48 obstack_printf obstack_vprintf off64_t off_t offsetof"
    " on_exit open open_memstream pause pclose perror pid_t pipe popen posix_memalign posix_openpt pow printf pselect"
    " pthread_attr_t pthread_barrier_t pthread_barrierattr_t pthread_cond_t pthread_condattr_t pthread_key_t"
    " pthread_mutex_t pthread_mutexattr_t pthread_once_t pthread_rwlock_t pthread_rwlockattr_t pthread_spinlock_t"
    " pthread_t ptrdiff_t ptsname putc putchar putenv puts putw qecvt qfcvt qgcvt qsort quad_t quick_exit raise rand"
    " random read realloc reallocarray realpath register_t remainder remove remquo rename renameat renameat2 rewind"
    " rint round roundeven rpmatch sbrk scalb scalbln scalbn scanf secure_getenv seed48 select setbuf setbuffer setenv"
    " setjmp setlinebuf setlocale setpayload setpayloadsig setstate setvbuf sig_atomic_t sigabbrev_np sigdescr_np"
    " sigmask signal signbit signgam significand sigset_t sigsetjmp sin sincos sinh size_t sleep snprintf sprintf sqrt"
    " srand srand48 srandom sscanf ssize_t std stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn"
    " strdup strdupa strerror strerrordesc_np strerrorname_np strfromd strfromf strfromf32 strfromf32x strfromf64x"
    " strfroml strfry strftime strlen strncasecmp strncat strncmp strncpy strndup strndupa strnlen strpbrk strptime"
    " strrchr strsep strsignal strspn strstr strtod strtof strtof32 strtof32x strtof64x strtoimax strtok strtol"
    " strtold strtoq strtoul strtoumax strtouq strverscmp strxfrm suseconds_t sync system tan tanh tempnam tgamma time"
    " time_t timegm timelocal timer_create timer_delete timer_getoverrun timer_gettime timer_settime timer_t"
    " timespec_get timespec_getres timezone tmpfile tmpnam toascii tolower totalorder totalordermag toupper trunc"
    " tzname tzset u_char u_int u_int16_t u_int32_t u_int64_t u_int8_t u_long u_quad_t u_short ufromfp ufromfpx uid_t"
    " uint ulong ungetc unlink unlockpt unsetenv useconds_t ushort va_arg va_copy va_end va_list va_start valloc"
    " vasprintf vdprintf vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wcslen wcstombs wctomb write y0 y1"
    " yn ";

constexpr std::string_view kCuda =
    " all any ballot dadd dmul double2int double2ll double2uint double2ull dsub float2double int2double ll2double"
    " syncthreads_and syncthreads_count syncthreads_or uint2double ull2double"
    " A7 CUuuid _ clock64 cospi cyl_bessel_i0 cyl_bessel_i1 dim3 erfcinv erfcx erfinv fdivide function_name inlined_at"
    " libraryPropertyType llmax llmin max min norm norm3d norm4d normcdf normcdfinv nullptr_t rcbrt rhypot rnorm"
    " rnorm3d rnorm4d rsqrt saturate sincospi sinpi ullmax ullmin umax umin ";

/// With a length, as in `float4` and `make_float4`.
constexpr std::string_view kVectorElements =
    " char double float int long longlong short uchar uint ulong ulonglong ushort ";

/// A function comes in several precisions and flavours.
constexpr auto kVariants =
    std::to_array<std::string_view>({"f", "l", "f32", "f64", "f128", "f32x", "f64x", "_r", "_l", "_unlocked", "64"});

bool is_listed(std::string_view list, std::string_view name) {
  return list.find(' ' + std::string(name) + ' ') != std::string_view::npos;
}

bool has_listed_variant(std::string_view list, std::string_view name) {
  constexpr std::size_t kLongestName = 64;
  if (name.size() > kLongestName) return false;
  const auto stem = [name](std::string_view variant) { return name.substr(0, name.size() - variant.size()); };
  return is_listed(list, name) || std::ranges::any_of(kVariants, [&](std::string_view variant) {
           return name.ends_with(variant) && has_listed_variant(list, stem(variant));
         });
}

bool is_in_capitals(std::string_view name) {
  return std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; }) &&
         std::ranges::count_if(name, [](char c) { return c >= 'A' && c <= 'Z'; }) > 1;
}

}  // namespace

bool is_reserved_word(std::string_view name) {
  const bool is_integer_type = (name.starts_with("int") || name.starts_with("uint")) && name.ends_with("_t");
  const bool is_integer_macro = (name.starts_with("INT") || name.starts_with("UINT")) && name.ends_with("_C");
  return is_integer_type || is_integer_macro || is_listed(kWords, name) ||
         std::ranges::any_of(kMacroPrefixes, [name](std::string_view prefix) { return name.starts_with(prefix); }) ||
         (is_in_capitals(name) &&
          std::ranges::any_of(kMacroSuffixes, [name](std::string_view suffix) { return name.ends_with(suffix); }));
}

bool may_be_macro(std::string_view name) { return is_in_capitals(name) || name.starts_with("cuda"); }

bool is_c_library_name(std::string_view name) {
  const bool is_of_openmp = (name.starts_with("omp_") || name.starts_with("GOMP_")) && !name.ends_with('_');
  return is_of_openmp || has_listed_variant(kCLibrary, name);
}

bool is_cuda_name(std::string_view name) {
  if (name.starts_with("atomic") && name.find_first_of("ACDEIMOSX") == std::string_view("atomic").size()) return true;
  const std::string_view made = name.substr(name.starts_with("make_") ? std::string_view("make_").size() : 0);
  const std::size_t digit = made.find_first_of("1234");
  const bool is_vector = digit != std::string_view::npos && is_listed(kVectorElements, made.substr(0, digit)) &&
                         (digit + 1 == made.size() || made.ends_with('a'));
  return is_vector || has_listed_variant(kCuda, name);
}

}  // namespace tc
