// Macros of compilers, system headers and common frameworks, for trees that use them without holding their headers.
// Each says only what a navigator needs: the shape of a use, and what its arguments name.
//
//   #pragma also NAMES         These have the definition above too. `A{,_B}` is `A` and `A_B`.
//   #pragma links A*B NAMES    These paste an argument into a name that other files use, so their users may declare it.
//   #pragma preferred PATTERN  What follows outranks a tree's definition whose name or text has this pattern, and so is
//                              the framework's own. Any other definition in the tree comes first.
//   #pragma only_with PATTERN  What follows are common words, and are macros only in a file that has this pattern.
//   #pragma section            Ends the last two.

// `partial_expansion.py` expands these.
#define __XNAV_NAME(...) ;
#pragma also __XNAV_{BARE,METHOD,QUALIFIERS}

#define __attribute__(x)
#define __attribute(x)
#define __declspec(x)
#define __pragma(x)
#define _Pragma(x)
#define _Alignas(x)
#define alignas(x)
#define __extension__
#define __restrict
#define __restrict__
#define __inline inline
#define __inline__ inline
#define __forceinline inline
#define __volatile__ volatile
#define __const const
#define __const__ const
#define __signed__ signed
#define __thread
#define _Thread_local
#define _Noreturn
#define _Complex
#define _Nullable
#define _Nonnull
#define __cdecl
#define __stdcall
#define __fastcall
#pragma also _{cdecl,stdcall,fastcall,far} __{vectorcall,thiscall,far}
#define WINAPI
#define CALLBACK
#define APIENTRY
#define __auto_type auto
#define __int64 long long
#define __BEGIN_DECLS
#define __END_DECLS
#define __THROW
#define __P(parameters) parameters
#define _Atomic(type) type
#define offsetof(type, member) ((unsigned long)&((type *)0)->member)
#define __builtin_offsetof(type, member) ((unsigned long)&((type *)0)->member)
#define __builtin_types_compatible_p(one, other) (sizeof((one *)0) == sizeof((other *)0))
#define va_arg(list, type) (*(type *)(list))
#define __builtin_va_arg(list, type) (*(type *)(list))

#define Q_OBJECT
#define Q_GADGET
#define Q_PROPERTY(...)
#define Q_ENUM(x)
#define Q_ENUMS(x)
#define Q_FLAG(x)
#define Q_INTERFACES(x)
#define Q_DISABLE_COPY(x)
#define Q_DECLARE_METATYPE(...)
#define Q_DECLARE_FLAGS(flags, values) typedef QFlags<values> flags;
#define Q_DECLARE_OPERATORS_FOR_FLAGS(x)
#define Q_DECLARE_TR_FUNCTIONS(x)
#define Q_DECLARE_PRIVATE(x)
#define Q_DECLARE_PUBLIC(x)
#define Q_D(owner) owner##Private *const d = 0
#define Q_Q(owner) owner *const q = 0
#define Q_INVOKABLE
#define Q_SIGNALS public
#define Q_SLOTS
#define Q_EMIT
#define Q_DECL_OVERRIDE override
#define Q_FOREACH(item, items) for (item : items)
#define QT_BEGIN_NAMESPACE
#define QT_END_NAMESPACE
#define BOOST_FOREACH(item, items) for (item : items)

#define UCLASS(...)
#define USTRUCT(...)
#define UENUM(...)
#define UINTERFACE(...)
#define UFUNCTION(...)
#define UPROPERTY(...)
#define UPARAM(...)
#define UMETA(...)

#define _In_
#define _In_opt_
#define _In_z_
#define _In_reads_(x)
#define _In_reads_bytes_(x)
#define _Out_
#define _Out_opt_
#define _Out_writes_(x)
#define _Out_writes_bytes_(x)
#define _Outptr_
#define _Inout_
#define _Inout_opt_
#define _Check_return_
#define _Success_(x)
#define _Use_decl_annotations_
#define STDMETHODCALLTYPE
#pragma also STD{METHODV,API}CALLTYPE DECLSPEC_NOVTABLE ATL_NO_VTABLE {BEGIN,END}_INTERFACE THIS_ afx_msg
#define DECLSPEC_UUID(id)
#define MIDL_INTERFACE(id) struct
#define DECLARE_INTERFACE(name) struct name
#define DECLARE_INTERFACE_(name, base, ...) struct name : base
#pragma also DECLARE_INTERFACE_IID_
#define STDMETHOD(name) virtual HRESULT name
#pragma also {STDMETHODV,IFACEMETHOD}
#define STDMETHOD_(result, name) virtual result name
#pragma also {STDMETHODV,IFACEMETHOD}_
#define STDMETHODIMP HRESULT
#pragma also IFACEMETHODIMP STDAPI
#define STDMETHODIMP_(result) result
#pragma also {IFACEMETHODIMP,STDAPI}_

// A map of MFC, ATL or wxWidgets is a member function, and its entries are statements. As in ATL, it is two braces deep.
#define __XNAV_MAP(name) void name() { switch (0) { default:;
#define BEGIN_MESSAGE_MAP(owner, ...) __XNAV_MAP(owner::GetMessageMap)
#define BEGIN_DISPATCH_MAP(owner, ...) __XNAV_MAP(owner::GetDispatchMap)
#define BEGIN_EVENTSINK_MAP(owner, ...) __XNAV_MAP(owner::GetEventSinkMap)
#define BEGIN_INTERFACE_MAP(owner, ...) __XNAV_MAP(owner::GetInterfaceMap)
#define BEGIN_EVENT_TABLE(owner, ...) __XNAV_MAP(owner::GetEventTable)
#pragma also wxBEGIN_EVENT_TABLE
#define BEGIN_MSG_MAP(owner) public: __XNAV_MAP(ProcessWindowMessage)
#pragma also BEGIN_MSG_MAP_EX
#define BEGIN_COM_MAP(owner) public: __XNAV_MAP(_GetEntries)
#define BEGIN_SINK_MAP(owner) __XNAV_MAP(_GetSinkMap)
#define BEGIN_PROP_MAP(owner) __XNAV_MAP(GetPropertyMap)
#define BEGIN_CONNECTION_POINT_MAP(owner) __XNAV_MAP(GetConnMap)
#define BEGIN_CATEGORY_MAP(owner) __XNAV_MAP(GetCategoryMap)
#define BEGIN_SERVICE_MAP(owner) __XNAV_MAP(_InternalQueryService)
#define BEGIN_DDX_MAP(owner) __XNAV_MAP(DoDataExchange)
#define END_MESSAGE_MAP() } }
#pragma also END_{DISPATCH,EVENTSINK,INTERFACE,MSG,COM,SINK,PROP,CONNECTION_POINT,CATEGORY,SERVICE,DDX}_MAP
#pragma also {,wx}END_EVENT_TABLE
#define MESSAGE_HANDLER(message, handler) if (message) handler(__xnav_any, __xnav_any, __xnav_any, __xnav_any);
#pragma also COMMAND_{ID,CODE}_HANDLER
#define DECLARE_MESSAGE_MAP() void GetMessageMap();
#define DECLARE_DYNAMIC(...)
#pragma also {DECLARE,IMPLEMENT}_{DYNAMIC,DYNCREATE,SERIAL} DECLARE_{DISPATCH,EVENTSINK,INTERFACE}_MAP
#pragma also DECLARE_{NO_REGISTRY,REGISTRY_RESOURCEID,PROTECT_FINAL_CONSTRUCT,NOT_AGGREGATABLE,WND_CLASS,WND_CLASS_EX}

#define __global__
#define __device__
#define __host__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes)

#define G_BEGIN_DECLS
#define G_END_DECLS
#define G_GNUC_UNUSED
#define g_autofree
#define g_autoptr(type) type *
#define g_auto(type) type
#define g_new(type, count) ((type *)g_malloc(count))
#pragma also g_new0 g_try_new{,0}
#define G_TYPE_CHECK_INSTANCE_CAST(object, id, type) ((type *)g_type_check_instance_cast(object, id))
#pragma also G_TYPE_CHECK_CLASS_CAST G_TYPE_INSTANCE_GET_{CLASS,INTERFACE,PRIVATE}
#define __XNAV_G_DECLARE(Type, prefix, MODULE, NAME) \
    GType prefix##_get_type(void); typedef struct _##Type Type; \
    static inline Type *MODULE##_##NAME(void *) {} static inline int MODULE##_IS_##NAME(void *) {}
#define G_DECLARE_FINAL_TYPE(Type, prefix, MODULE, NAME, Parent) \
    __XNAV_G_DECLARE(Type, prefix, MODULE, NAME) typedef struct { Parent##Class parent_class; } Type##Class;
#define G_DECLARE_DERIVABLE_TYPE(Type, prefix, MODULE, NAME, Parent) \
    __XNAV_G_DECLARE(Type, prefix, MODULE, NAME) \
    struct _##Type { Parent parent_instance; }; typedef struct _##Type##Class Type##Class; \
    static inline Type##Class *MODULE##_##NAME##_CLASS(void *) {} \
    static inline Type##Class *MODULE##_##NAME##_GET_CLASS(void *) {}
#define G_DECLARE_INTERFACE(Type, prefix, MODULE, NAME, Parent) \
    __XNAV_G_DECLARE(Type, prefix, MODULE, NAME) typedef struct _##Type##Interface Type##Interface; \
    static inline Type##Interface *MODULE##_##NAME##_GET_IFACE(void *) {}
#define G_DEFINE_TYPE_EXTENDED(Type, prefix, parent, flags, ...) \
    static void prefix##_init(Type *); static void prefix##_class_init(Type##Class *); \
    static void *prefix##_parent_class; static inline Type##Private *prefix##_get_instance_private(Type *) {} \
    GType prefix##_get_type(void) { prefix##_class_init(0); g_type_register(parent, flags, prefix##_init); __VA_ARGS__; }
#pragma also G_DEFINE_DYNAMIC_TYPE_EXTENDED
#define G_DEFINE_TYPE(Type, prefix, parent, ...) G_DEFINE_TYPE_EXTENDED(Type, prefix, parent, 0, __VA_ARGS__)
#pragma also G_DEFINE_{,ABSTRACT_,FINAL_}TYPE{,_WITH_CODE,_WITH_PRIVATE} G_DEFINE_DYNAMIC_TYPE
#define G_DEFINE_INTERFACE(Type, prefix, parent, ...) \
    static void prefix##_default_init(Type##Interface *); \
    GType prefix##_get_type(void) { g_type_register(parent, prefix##_default_init); __VA_ARGS__; }
#pragma also G_DEFINE_INTERFACE_WITH_CODE
#define G_DEFINE_BOXED_TYPE(Type, prefix, copy, free) GType prefix##_get_type(void) { g_type_register(copy, free); }
#define G_DEFINE_QUARK(name, prefix) GQuark prefix##_quark(void) {}
#define G_IMPLEMENT_INTERFACE(id, init) g_type_add_interface(id, init);
#define G_ADD_PRIVATE(Type) ;
#pragma links *_get_type G_DEFINE_{,ABSTRACT_,FINAL_}TYPE{,_WITH_CODE,_WITH_PRIVATE} G_DEFINE_{BOXED,DYNAMIC}_TYPE \
    G_DEFINE_{,DYNAMIC_}TYPE_EXTENDED G_DEFINE_INTERFACE{,_WITH_CODE} G_DECLARE_{FINAL_TYPE,DERIVABLE_TYPE,INTERFACE}
#pragma links *_quark G_DEFINE_QUARK

#define PyObject_HEAD PyObject ob_base;
#define PyObject_VAR_HEAD PyVarObject ob_base;
#define PyObject_HEAD_INIT(...) {__VA_ARGS__},
#pragma also PyVarObject_HEAD_INIT
#define PyObject_New(type, ...) ((type *)_PyObject_New(__VA_ARGS__))
#pragma also PyObject_{,GC_}New{,Var}
#define PyDoc_STRVAR(name, text) static const char name[] = text
#define PyMODINIT_FUNC PyObject *
#define PyAPI_FUNC(type) type
#define PyAPI_DATA(type) extern type
#define Py_LOCAL(type) static type
#pragma also Py_LOCAL_INLINE
#define Py_UNUSED(name) _unused_##name
#define Py_BEGIN_ALLOW_THREADS {
#define Py_END_ALLOW_THREADS }
#define Py_BLOCK_THREADS ;
#pragma also Py_UNBLOCK_THREADS

#define __XNAV_EACH(item, first, link) for (item = (first); item; (item)->link)
#define LIST_FOREACH(item, head, link) __XNAV_EACH(item, head, link)
#define SLIST_FOREACH(item, head, link) __XNAV_EACH(item, head, link)
#define STAILQ_FOREACH(item, head, link) __XNAV_EACH(item, head, link)
#define TAILQ_FOREACH(item, head, link) __XNAV_EACH(item, head, link)

#pragma section
#pragma only_with (?m)^[ \t]*+(?:typedef\s++)?(?:__)?interface\s++(?:I[A-Z]|DECLSPEC_|__declspec|\w++\s*+[:{])
#define interface struct
#pragma also __interface

#pragma section
#pragma only_with \bSTDMETHOD_?\s*+\(
#define PURE = 0
#define THIS void

#pragma section
#pragma only_with \bQ(?:_OBJECT|[A-Z][a-z]\w+)\b|\bconnect\s*+\([^;]{0,200}\bSIGNAL\s*+\(
#define signals public
#define slots
#define emit
#define foreach(item, items) for (item : items)
#define forever for (;;)
#pragma preferred .
#define SIGNAL(signature) __xnav_method(this->signature)
#pragma also SLOT

#pragma section
#pragma preferred .
// Unreal's header tool declares a class's base as `Super`, and the class itself as `ThisClass`.
#define GENERATED_BODY(...) using __xnav_generated::Super; using __xnav_generated::ThisClass;
#define GENERATED_UCLASS_BODY(...) public: GENERATED_BODY()
#define GENERATED_USTRUCT_BODY(...) GENERATED_BODY()

#define MOCK_METHOD(result, name, parameters, specifiers) \
    __XNAV_BARE(result) name(__XNAV_BARE parameters) __XNAV_QUALIFIERS(specifiers)
#define MOCK_METHOD0(name, ...) __XNAV_METHOD(name, __VA_ARGS__)
#pragma also MOCK_METHOD{0,1,2,3,4,5,6,7,8,9,10}{,_T}
#define MOCK_CONST_METHOD0(name, ...) __XNAV_METHOD(name, __VA_ARGS__) const
#pragma also MOCK_CONST_METHOD{0,1,2,3,4,5,6,7,8,9,10}{,_T}
#define MOCK_METHOD0_WITH_CALLTYPE(convention, name, ...) __XNAV_METHOD(name, __VA_ARGS__)
#pragma also MOCK_METHOD{0,1,2,3,4,5,6,7,8,9,10}{,_T}_WITH_CALLTYPE
#define MOCK_CONST_METHOD0_WITH_CALLTYPE(convention, name, ...) __XNAV_METHOD(name, __VA_ARGS__) const
#pragma also MOCK_CONST_METHOD{0,1,2,3,4,5,6,7,8,9,10}{,_T}_WITH_CALLTYPE

#define PYBIND11_MODULE(name, module, ...) static void pybind11_init_##name(pybind11::module_ &module)
#pragma also PYBIND11_EMBEDDED_MODULE
#define PYBIND11_OVERRIDE(result, base, method, ...) return (result)base::method(__VA_ARGS__)
#pragma also PYBIND11_OVER{RIDE,LOAD}{,_PURE}
#define PYBIND11_OVERRIDE_NAME(result, base, name, method, ...) return (result)base::method(__VA_ARGS__)
#pragma also PYBIND11_OVER{RIDE,LOAD}{,_PURE}_NAME

// A test with a fixture is a method of a class that derives from it.
#define __XNAV_TEST(name, fixture, ...) \
    struct name : fixture { void TestBody(__VA_ARGS__); }; void name::TestBody(__VA_ARGS__)
#define __XNAV_TYPED_TEST(name, fixture, Type, ...) \
    template <class Type> struct name : fixture<Type> { typedef fixture<Type> TestFixture; void TestBody(__VA_ARGS__); }; \
    template <class Type> void name<Type>::TestBody(__VA_ARGS__)

#pragma section
#pragma preferred GTEST_|GMOCK_|::testing::|gmock_
#define TEST(suite, name) void suite##_##name##_Test()
#pragma also GTEST_TEST
#define TEST_F(fixture, name) __XNAV_TEST(fixture##_##name##_Test, fixture)
#pragma also TEST_P GTEST_TEST_F
#define TYPED_TEST(fixture, name) __XNAV_TYPED_TEST(fixture##_##name##_Test, fixture, TypeParam)
#pragma also TYPED_TEST_P
#define INSTANTIATE_TEST_SUITE_P(prefix, fixture, ...) static_assert(__xnav_use(prefix##_, (fixture *)0, __VA_ARGS__))
#pragma also INSTANTIATE_TEST_CASE_P
#define FRIEND_TEST(suite, name) friend class suite##_##name##_Test
#define EXPECT_CALL(mock, ...) (mock).__VA_ARGS__
#pragma also ON_CALL
#define MATCHER(name, description) template <class arg_type> bool name(arg_type arg = {})
#define MATCHER_P(name, a, description) template <class arg_type> bool name(arg_type a, arg_type arg = {})
#define MATCHER_P2(name, a, b, description) template <class arg_type> bool name(arg_type a, auto b, arg_type arg = {})
#define MATCHER_P3(name, a, b, c, description) \
    template <class arg_type> bool name(arg_type a, auto b, auto c, arg_type arg = {})

#pragma section
#pragma preferred CATCH_|DOCTEST_
#define TEST_CASE(...) static void __XNAV_NAME(test, __VA_ARGS__)()
#pragma also {,CATCH_,DOCTEST_}{TEST_CASE,SCENARIO} {,DOCTEST_}TEST_CASE_CLASS
#define TEST_CASE_METHOD(fixture, ...) __XNAV_TEST(__XNAV_NAME(test, __VA_ARGS__), __XNAV_BARE(fixture))
#pragma also {,CATCH_}{TEST_CASE,SCENARIO}_METHOD {,DOCTEST_}TEST_CASE_FIXTURE {,CATCH_}TEST_CASE_PERSISTENT_FIXTURE
#define TEST_CASE_TEMPLATE(title, Type, ...) \
    template <class Type> static void __XNAV_NAME(test, title)(__xnav_types<__VA_ARGS__>)
#pragma also {,DOCTEST_}{TEST_CASE,SCENARIO}_TEMPLATE
#define TEST_CASE_TEMPLATE_DEFINE(title, Type, id) template <class Type> static void id()
#pragma also {,DOCTEST_}{TEST_CASE,SCENARIO}_TEMPLATE_DEFINE
#define TEMPLATE_TEST_CASE(title, tags, ...) \
    template <class TestType> static void __XNAV_NAME(test, title)(__xnav_types<__XNAV_BARE(__VA_ARGS__)>)
#pragma also {,CATCH_}TEMPLATE_{,LIST_}TEST_CASE
#define TEMPLATE_TEST_CASE_SIG(title, ...) template <class TestType> static void __XNAV_NAME(test, title)()
#pragma also {,CATCH_}TEMPLATE_{TEST_CASE_SIG,PRODUCT_TEST_CASE,PRODUCT_TEST_CASE_SIG}
#define TEMPLATE_TEST_CASE_METHOD(fixture, title, ...) __XNAV_TYPED_TEST(__XNAV_NAME(test, title), fixture, TestType)
#pragma also {,CATCH_}TEMPLATE_{,LIST_,PRODUCT_}TEST_CASE_METHOD{,_SIG}
#define TEST_SUITE(...) namespace
#pragma also DOCTEST_TEST_SUITE
#define SECTION(...) if ((__VA_ARGS__))
#pragma also {,CATCH_,DOCTEST_}{SECTION,SUBCASE,GIVEN,WHEN,THEN,AND_GIVEN,AND_WHEN,AND_THEN}
#define DYNAMIC_SECTION(...) if (__xnav_stream << __VA_ARGS__)
#pragma also CATCH_DYNAMIC_SECTION

// Boost.Test's cases derive from the fixture of the nearest suite that has one.
#pragma section
#pragma preferred BOOST_
#define BOOST_AUTO_TEST_SUITE(name, ...) namespace name {
#define BOOST_FIXTURE_TEST_SUITE(name, fixture, ...) namespace name { typedef fixture BOOST_AUTO_TEST_CASE_FIXTURE;
#define BOOST_AUTO_TEST_SUITE_END() }
#define BOOST_FIXTURE_TEST_CASE(name, fixture, ...) __XNAV_TEST(name##_case, fixture)
#pragma also BOOST_FIXTURE_TEST_CASE_WITH_DECOR
#define BOOST_AUTO_TEST_CASE(name, ...) __XNAV_TEST(name##_case, BOOST_AUTO_TEST_CASE_FIXTURE)
#define BOOST_FIXTURE_TEST_CASE_TEMPLATE(name, Type, types, fixture) \
    template <class Type> struct name##_case : fixture { void TestBody(types); }; \
    template <class Type> void name##_case<Type>::TestBody(types)
#define BOOST_AUTO_TEST_CASE_TEMPLATE(name, Type, types) \
    BOOST_FIXTURE_TEST_CASE_TEMPLATE(name, Type, types, BOOST_AUTO_TEST_CASE_FIXTURE)
#define BOOST_DATA_TEST_CASE_F(fixture, name, data, a, b, c, d, ...) \
    struct name##_case : fixture { void TestBody(auto, auto, auto, auto, auto); }; \
    void name##_case::TestBody(auto a, auto b, auto c, auto d, auto sample = data)
#define BOOST_DATA_TEST_CASE(name, ...) BOOST_DATA_TEST_CASE_F(BOOST_AUTO_TEST_CASE_FIXTURE, name, __VA_ARGS__)

#pragma section
#pragma preferred (?:DEFINE|DECLARE)_VARIABLE|\bfL[A-Z]|ABSL_FLAG
#pragma links FLAGS_* {DEFINE,DECLARE}_{bool,int32,uint32,int64,uint64,double,string} ABSL_{,DECLARE_}FLAG
#define DEFINE_bool(name, value, ...) bool FLAGS_##name = value
#define DEFINE_int32(name, value, ...) int32_t FLAGS_##name = value
#define DEFINE_uint32(name, value, ...) uint32_t FLAGS_##name = value
#define DEFINE_int64(name, value, ...) int64_t FLAGS_##name = value
#define DEFINE_uint64(name, value, ...) uint64_t FLAGS_##name = value
#define DEFINE_double(name, value, ...) double FLAGS_##name = value
#define DEFINE_string(name, value, ...) std::string FLAGS_##name = value
#define DECLARE_bool(name) extern bool FLAGS_##name
#define DECLARE_int32(name) extern int32_t FLAGS_##name
#define DECLARE_uint32(name) extern uint32_t FLAGS_##name
#define DECLARE_int64(name) extern int64_t FLAGS_##name
#define DECLARE_uint64(name) extern uint64_t FLAGS_##name
#define DECLARE_double(name) extern double FLAGS_##name
#define DECLARE_string(name) extern std::string FLAGS_##name
#define DEFINE_validator(name, check) static_assert(__xnav_use(&FLAGS_##name, check))
#define ABSL_FLAG(type, name, value, ...) absl::Flag<type> FLAGS_##name = value
#define ABSL_DECLARE_FLAG(type, name) extern absl::Flag<type> FLAGS_##name
