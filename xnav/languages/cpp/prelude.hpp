// What xnav knows of the standard libraries, read like any header and seen by every file.
// It holds only what leads somewhere: result types, and the conversions that choose between overloads.

typedef unsigned long size_t, uintptr_t, uint64_t, uintmax_t, pthread_t;
typedef long ssize_t, ptrdiff_t, intptr_t, int64_t, intmax_t, off_t, time_t;
typedef unsigned uint32_t, mode_t;
typedef int int32_t, pid_t;
typedef unsigned short uint16_t;
typedef short int16_t;
typedef unsigned char uint8_t;
typedef signed char int8_t;
typedef struct __file {} FILE;
typedef struct __arguments {} va_list;

size_t strlen(const char *);
int strcmp(const char *, const char *);
int memcmp(const void *, const void *, size_t);
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
char *strerror(int);
char *getenv(const char *);

namespace std {

typedef unsigned long size_t, uintptr_t, uint64_t;
typedef long ptrdiff_t, intptr_t, int64_t;
typedef unsigned uint32_t;
typedef int int32_t;
typedef unsigned short uint16_t;
typedef unsigned char uint8_t;
typedef decltype(nullptr) nullptr_t;

#define __XNAV_TRAIT(name) template <class T> using name##_t = typename name<T>::type;
#define __XNAV_SAME(name) template <class T> struct name { typedef T type; }; __XNAV_TRAIT(name)
#define __XNAV_STRIPS(name, pattern) template <class T> struct name<pattern> { typedef T type; };
__XNAV_SAME(type_identity) __XNAV_SAME(remove_volatile)
__XNAV_SAME(remove_reference) __XNAV_STRIPS(remove_reference, T &) __XNAV_STRIPS(remove_reference, T &&)
__XNAV_SAME(remove_const) __XNAV_STRIPS(remove_const, const T) __XNAV_SAME(remove_cv) __XNAV_STRIPS(remove_cv, const T)
__XNAV_SAME(remove_pointer) __XNAV_STRIPS(remove_pointer, T *)
template <class T> struct remove_cvref : remove_cv<remove_reference_t<T>> {}; __XNAV_TRAIT(remove_cvref)
template <class T> struct decay : remove_cvref<T> {}; __XNAV_TRAIT(decay)
template <class T> struct add_lvalue_reference { typedef T &type; }; __XNAV_TRAIT(add_lvalue_reference)
template <class T> struct add_rvalue_reference { typedef T &&type; }; __XNAV_TRAIT(add_rvalue_reference)
template <class T> struct add_pointer { typedef T *type; }; __XNAV_TRAIT(add_pointer)
template <class T> struct add_const { typedef const T type; }; __XNAV_TRAIT(add_const)
template <bool Test, class T = void> struct enable_if { typedef T type; };
template <class T> struct enable_if<false, T> {};
template <bool Test, class T = void> using enable_if_t = typename enable_if<Test, T>::type;
template <bool Test, class Yes, class No> struct conditional { typedef Yes type; };
template <class Yes, class No> struct conditional<false, Yes, No> { typedef No type; };
template <bool Test, class Yes, class No> using conditional_t = typename conditional<Test, Yes, No>::type;
template <class...> using void_t = void;
template <class T, T Value> struct integral_constant { static constexpr T value = Value; typedef integral_constant type; };
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;
template <class T> struct negation : bool_constant<!T::value> {};
template <class... T> struct conjunction : true_type {};
template <class T, class... More> struct conjunction<T, More...> : bool_constant<T::value && conjunction<More...>::value> {};
template <class... T> struct disjunction : false_type {};
template <class T, class... More> struct disjunction<T, More...> : bool_constant<T::value || disjunction<More...>::value> {};
template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class T> struct is_const : false_type {};
template <class T> struct is_const<const T> : true_type {};
template <class T> struct is_pointer : false_type {};
template <class T> struct is_pointer<T *> : true_type {};
template <class T> struct is_lvalue_reference : false_type {};
template <class T> struct is_lvalue_reference<T &> : true_type {};
template <class T> struct is_reference : is_lvalue_reference<T> {};
template <class T> struct is_reference<T &&> : true_type {};
template <class T> struct is_rvalue_reference : false_type {};
template <class T> struct is_rvalue_reference<T &&> : true_type {};
template <class T> struct is_void : is_same<remove_cv_t<T>, void> {};
#define __XNAV_VALUE(name) template <class... T> constexpr bool name##_v = name<T...>::value;
__XNAV_VALUE(is_same) __XNAV_VALUE(is_const) __XNAV_VALUE(is_pointer) __XNAV_VALUE(is_reference) __XNAV_VALUE(is_void)
__XNAV_VALUE(is_lvalue_reference) __XNAV_VALUE(negation) __XNAV_VALUE(conjunction) __XNAV_VALUE(disjunction)
// The resolver answers these by name.
#define __XNAV_BUILT_IN(name) template <class T, class U = T> struct name { static constexpr bool value = __unknown; };
__XNAV_BUILT_IN(__is_trivial) __XNAV_BUILT_IN(__is_enum) __XNAV_BUILT_IN(__is_class) __XNAV_BUILT_IN(__is_integral)
__XNAV_BUILT_IN(__is_base_of) __XNAV_BUILT_IN(__is_convertible) __XNAV_BUILT_IN(__is_floating_point)
__XNAV_BUILT_IN(__is_unsigned) __XNAV_BUILT_IN(__is_constructible) __XNAV_BUILT_IN(__is_assignable)
#define __XNAV_TEST(name, test) template <class T, class U = T> struct name : test<T, U> {}; __XNAV_VALUE(name)
__XNAV_TEST(is_enum, __is_enum) __XNAV_TEST(is_class, __is_class) __XNAV_TEST(is_integral, __is_integral)
__XNAV_TEST(is_base_of, __is_base_of) __XNAV_TEST(is_trivial, __is_trivial) __XNAV_TEST(is_pod, __is_trivial)
__XNAV_TEST(is_trivially_copyable, __is_trivial) __XNAV_TEST(is_trivially_destructible, __is_trivial)
__XNAV_TEST(is_trivially_copy_constructible, __is_trivial) __XNAV_TEST(is_trivially_move_constructible, __is_trivial)
__XNAV_TEST(is_convertible, __is_convertible) __XNAV_TEST(is_floating_point, __is_floating_point)
__XNAV_TEST(is_unsigned, __is_unsigned) __XNAV_TEST(is_assignable, __is_assignable)
template <class T, class... More> struct is_constructible { static constexpr bool value = __unknown; };
template <class T, class U> struct is_constructible<T, U> : __is_constructible<T, U> {};
#define __XNAV_IF_TRIVIAL(name) template <class T> struct name : bool_constant<__is_trivial<T>::value || __unknown> {}; __XNAV_VALUE(name)
__XNAV_IF_TRIVIAL(is_standard_layout) __XNAV_IF_TRIVIAL(is_nothrow_move_constructible)
__XNAV_IF_TRIVIAL(is_copy_constructible) __XNAV_IF_TRIVIAL(is_move_constructible)
__XNAV_IF_TRIVIAL(is_copy_assignable) __XNAV_IF_TRIVIAL(is_move_assignable)
template <class T> struct is_arithmetic : bool_constant<is_integral<T>::value || is_floating_point<T>::value> {};
template <class T> struct is_signed : bool_constant<is_arithmetic<T>::value && !is_unsigned<T>::value> {};
__XNAV_VALUE(is_constructible) __XNAV_VALUE(is_arithmetic) __XNAV_VALUE(is_signed)
template <class T> concept integral = is_integral<T>::value;
template <class T> concept floating_point = is_floating_point<T>::value;
template <class A, class B> concept same_as = is_same<A, B>::value;
template <class A, class B> concept convertible_to = is_convertible<A, B>::value;
template <class Derived, class Base> concept derived_from = is_base_of<Base, Derived>::value;

template <class T> T &&declval();
template <class T> T &&move(T &);
template <class T> T &&forward(T &);
template <class T> const T &as_const(T &);
template <class T> T *addressof(T &);
template <class T, class U> T exchange(T &, U);
template <class T> void swap(T &, T &);
template <class T, class... More> const T &min(const T &, More...);
template <class T, class... More> const T &max(const T &, More...);
template <class T> T abs(T);
template <class T> T *launder(T *);
template <class T> T any_cast(...);
template <class T> T bit_cast(...);
template <class F, class... More> decltype(declval<F>()()) invoke(F, More...);

template <class T> struct initializer_list { const T *begin() const; const T *end() const; size_t size() const; };
template <class A, class B> struct pair {
    typedef A first_type; typedef B second_type;
    pair(A, B); template <class C, class D> pair(const pair<C, D> &);
    A first; B second;
};
template <class A, class B> pair<A, B> make_pair(A, B);
template <class... T> struct tuple { tuple(T...); };
template <class... T> tuple<T...> make_tuple(T...);
template <class... T> tuple<T...> tie(T &...);
template <class... T> struct variant { template <class U> variant(U); size_t index() const; };
template <class T, class Whole> T &get(Whole &);
template <class T, class Whole> T *get_if(Whole *);

struct input_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};
template <class It> struct iterator_traits {
    typedef typename It::iterator_category iterator_category;
    typedef typename It::value_type value_type;
    typedef decltype(*declval<It>()) reference;
    typedef typename It::pointer pointer;
    typedef long difference_type;
};
template <class T> struct iterator_traits<T *> {
    typedef random_access_iterator_tag iterator_category;
    typedef T value_type; typedef T &reference; typedef T *pointer; typedef long difference_type;
};
template <class T> struct __iterator {
    typedef T value_type; typedef T &reference; typedef T *pointer;
    T &operator*() const; T *operator->() const; T &operator[](long) const;
    __iterator &operator++(); __iterator operator++(int); __iterator &operator--(); __iterator operator--(int);
    __iterator operator+(long) const; __iterator operator-(long) const; long operator-(__iterator) const;
};
template <class It> struct reverse_iterator : __iterator<decltype(*declval<It>())> { It base() const; };
template <class It> reverse_iterator<It> make_reverse_iterator(It);
template <class It> It make_move_iterator(It);
template <class Range> decltype(declval<Range>().begin()) begin(Range &);
template <class Range> decltype(declval<Range>().begin()) end(Range &);
template <class Range> reverse_iterator<decltype(declval<Range>().begin())> rbegin(Range &);
template <class Range> reverse_iterator<decltype(declval<Range>().begin())> rend(Range &);
template <class T> T *begin(T *);
template <class T> T *end(T *);
template <class Range> size_t size(const Range &);
template <class It> long distance(It, It);

#define __XNAV_FINDS(name) template <class It, class... More> It name(It, More...);
__XNAV_FINDS(next) __XNAV_FINDS(prev) __XNAV_FINDS(find) __XNAV_FINDS(find_if) __XNAV_FINDS(find_if_not)
__XNAV_FINDS(lower_bound) __XNAV_FINDS(upper_bound) __XNAV_FINDS(min_element) __XNAV_FINDS(max_element)
__XNAV_FINDS(remove) __XNAV_FINDS(remove_if) __XNAV_FINDS(unique) __XNAV_FINDS(partition)
__XNAV_FINDS(stable_partition) __XNAV_FINDS(partition_point) __XNAV_FINDS(adjacent_find) __XNAV_FINDS(search)
template <class It, class... More> pair<It, It> equal_range(It, More...);
namespace ranges {
#define __XNAV_FINDS_IN(name) template <class Range, class... More> decltype(declval<Range>().begin()) name(Range &, More...);
__XNAV_FINDS_IN(begin) __XNAV_FINDS_IN(end) __XNAV_FINDS_IN(find) __XNAV_FINDS_IN(find_if) __XNAV_FINDS_IN(lower_bound)
__XNAV_FINDS_IN(upper_bound) __XNAV_FINDS_IN(min_element) __XNAV_FINDS_IN(max_element)
template <class T> struct __view { __iterator<T> begin() const; __iterator<T> end() const; T &front() const; T &back() const; };
template <class Range> using __element = remove_reference_t<decltype(*declval<Range>().begin())>;
namespace views {
#define __XNAV_KEEPS(name) template <class Range, class... More> __view<__element<Range>> name(Range &&, More...);
__XNAV_KEEPS(all) __XNAV_KEEPS(filter) __XNAV_KEEPS(take) __XNAV_KEEPS(take_while) __XNAV_KEEPS(drop) __XNAV_KEEPS(drop_while)
__XNAV_KEEPS(reverse) __XNAV_KEEPS(common) __XNAV_KEEPS(stride) __XNAV_KEEPS(as_const) __XNAV_KEEPS(as_rvalue)
template <class Range, class F> __view<remove_reference_t<decltype(declval<F>()(declval<__element<Range>>()))>> transform(Range &&, F);
template <class Range> __view<typename __element<Range>::first_type> keys(Range &&);
template <class Range> __view<typename __element<Range>::second_type> values(Range &&);
template <class Range> __view<__element<__element<Range>>> join(Range &&);
template <class Range> __view<pair<long, __element<Range>>> enumerate(Range &&);
template <class A, class B> __view<pair<__element<A>, __element<B>>> zip(A &&, B &&);
}
}
namespace views = ranges::views;

template <class T> struct __container {
    typedef T value_type; typedef T &reference; typedef const T &const_reference; typedef size_t size_type;
    typedef __iterator<T> iterator, reverse_iterator;
    typedef __iterator<const T> const_iterator, const_reverse_iterator;
    iterator begin(); const_iterator begin() const; iterator end(); const_iterator end() const;
    iterator rbegin(); const_iterator rbegin() const; iterator rend(); const_iterator rend() const;
    const_iterator cbegin() const; const_iterator cend() const;
    size_t size() const; bool empty() const; void clear(); void reserve(size_t); void swap(__container &);
    iterator erase(...);
};
template <class T> struct __sequence : __container<T> {
    T &operator[](size_t); const T &operator[](size_t) const; T &at(size_t); const T &at(size_t) const;
    T &front(); const T &front() const; T &back(); const T &back() const; T *data(); const T *data() const;
    void push_back(const T &); void push_front(const T &); void pop_back(); void pop_front();
    T &emplace_back(...); T &emplace_front(...); __iterator<T> insert(...); __iterator<T> emplace(...);
    void resize(...); void assign(...); void fill(...); void shrink_to_fit(); void sort(...); void remove(...); void splice(...);
    size_t capacity() const;
};
template <class Entry> struct __keyed : __container<Entry> {
    __iterator<Entry> find(...); __iterator<const Entry> find(...) const;
    __iterator<Entry> lower_bound(...); __iterator<const Entry> lower_bound(...) const;
    __iterator<Entry> upper_bound(...); __iterator<const Entry> upper_bound(...) const;
    pair<__iterator<Entry>, __iterator<Entry>> equal_range(...) const;
    pair<__iterator<Entry>, bool> insert(...); pair<__iterator<Entry>, bool> emplace(...);
    size_t count(...) const; bool contains(...) const;
};
template <class K, class V> struct __map : __keyed<pair<const K, V>> {
    typedef K key_type; typedef V mapped_type;
    V &operator[](const K &); V &at(const K &); const V &at(const K &) const;
    pair<__iterator<pair<const K, V>>, bool> try_emplace(...);
    pair<__iterator<pair<const K, V>>, bool> insert_or_assign(...);
};
template <class T> struct __adaptor {
    T &top(); const T &top() const; T &front(); const T &front() const; T &back(); const T &back() const;
    void push(const T &); void emplace(...); void pop();
    size_t size() const; bool empty() const;
};

#define __XNAV_OF_ONE(name, base) template <class T, class... More> struct name : base { name(initializer_list<T>); };
#define __XNAV_OF_TWO(name) template <class K, class V, class... More> struct name : __map<K, V> {};
__XNAV_OF_ONE(vector, __sequence<T>) __XNAV_OF_ONE(deque, __sequence<T>) __XNAV_OF_ONE(list, __sequence<T>)
__XNAV_OF_ONE(forward_list, __sequence<T>) __XNAV_OF_ONE(array, __sequence<T>)
__XNAV_OF_ONE(set, __keyed<const T>) __XNAV_OF_ONE(multiset, __keyed<const T>)
__XNAV_OF_ONE(unordered_set, __keyed<const T>) __XNAV_OF_ONE(unordered_multiset, __keyed<const T>)
__XNAV_OF_ONE(stack, __adaptor<T>) __XNAV_OF_ONE(queue, __adaptor<T>) __XNAV_OF_ONE(priority_queue, __adaptor<T>)
__XNAV_OF_TWO(map) __XNAV_OF_TWO(multimap) __XNAV_OF_TWO(unordered_map) __XNAV_OF_TWO(unordered_multimap)
template <class T, class... More> struct span : __sequence<T> { template <class R> span(R &); span subspan(...) const; };

template <class C> struct char_traits { static size_t length(const C *); };
template <class T> struct allocator { typedef T value_type; T *allocate(size_t); };
template <class A> struct allocator_traits {
    typedef A allocator_type; typedef typename A::value_type value_type; typedef size_t size_type;
    typedef value_type *pointer; typedef const value_type *const_pointer; typedef long difference_type;
};
#define __XNAV_COMPARES(name) \
    template <class T = void> struct name { typedef T __lacks_no_type; bool operator()(const T &, const T &) const; }; \
    template <> struct name<void> { typedef void is_transparent; bool operator()(...) const; };
__XNAV_COMPARES(equal_to) __XNAV_COMPARES(less) __XNAV_COMPARES(greater)
template <class C, class Traits = char_traits<C>> struct basic_string_view : __sequence<const C> {
    typedef C value_type;
    basic_string_view(const C *); size_t length() const; basic_string_view substr(...) const; size_t find(...) const;
};
template <class C, class Traits = char_traits<C>, class Allocator = allocator<C>> struct basic_string : __sequence<C> {
    basic_string(); basic_string(const C *); basic_string(const C *, size_t); operator basic_string_view<C>() const;
    static const size_t npos;
    const C *c_str() const; size_t length() const; basic_string substr(...) const; basic_string &append(...);
    size_t find(...) const; size_t rfind(...) const; int compare(...) const; basic_string &replace(...);
};
typedef basic_string<char> string;
typedef basic_string<wchar_t> wstring;
typedef basic_string<char16_t> u16string;
typedef basic_string<char32_t> u32string;
typedef basic_string_view<char> string_view;
typedef basic_string_view<wchar_t> wstring_view;
string operator+(const string &, const string &); string operator+(const string &, const char *);
string operator+(const char *, const string &); string operator+(const string &, char); string operator+(char, const string &);
template <class T> string to_string(T);
struct ostream { ostream &write(const char *, long); ostream &flush(); };
struct istream { istream &read(char *, long); };
struct ifstream : istream { bool is_open() const; void close(); };
struct ofstream : ostream { bool is_open() const; void close(); };
struct iostream : istream, ostream {};
struct fstream : iostream { bool is_open() const; void close(); };
struct istringstream : istream { string str() const; };
istream &getline(istream &, string &, ...);
ostream cout, cerr;
istream cin;
struct ostringstream : ostream { string str() const; };
struct stringstream : iostream { string str() const; };
enum class errc {};
struct error_code { error_code(errc); int value() const; string message() const; };
struct exception { virtual const char *what() const; };
struct runtime_error : exception {};
struct logic_error : exception {};

template <class T> struct __pointer {
    typedef T element_type;
    T *operator->() const; T &operator*() const; T &operator[](size_t) const; T *get() const; void reset(...);
    void swap(__pointer &);
};
template <class T, class... More> struct unique_ptr : __pointer<T> {
    unique_ptr(nullptr_t); template <class U> unique_ptr(unique_ptr<U> &&); T *release();
};
template <class T> struct shared_ptr : __pointer<T> {
    shared_ptr(nullptr_t); template <class U> shared_ptr(shared_ptr<U>); template <class U> shared_ptr(unique_ptr<U> &&);
};
template <class T> struct weak_ptr { shared_ptr<T> lock() const; bool expired() const; };
template <class T> struct enable_shared_from_this { shared_ptr<T> shared_from_this(); weak_ptr<T> weak_from_this(); };
template <class T> unique_ptr<T> make_unique(...);
template <class T> shared_ptr<T> make_shared(...);
template <class T> shared_ptr<T> static_pointer_cast(...);
template <class T> shared_ptr<T> dynamic_pointer_cast(...);
template <class T> shared_ptr<T> const_pointer_cast(...);

struct nullopt_t {};
nullopt_t nullopt;
template <class T> struct optional {
    typedef T value_type;
    optional(nullopt_t); optional(const T &);
    T *operator->(); const T *operator->() const; T &operator*(); const T &operator*() const;
    T &value(); const T &value() const; T value_or(...) const; T &emplace(...); bool has_value() const; void reset();
};
template <class T> optional<T> make_optional(T);
template <class T, class E> struct expected : optional<T> { E &error(); };
template <class T> struct reference_wrapper { T &get() const; operator T &() const; };
template <class T> reference_wrapper<T> ref(T &);
template <class T> reference_wrapper<const T> cref(const T &);
template <class T> struct atomic { T load(...) const; void store(...); T exchange(...); operator T() const;
    T fetch_add(...); T fetch_sub(...); T fetch_and(...); T fetch_or(...); T fetch_xor(...);
    bool compare_exchange_weak(T &, ...); bool compare_exchange_strong(T &, ...);
};
typedef atomic<bool> atomic_bool;
typedef atomic<int> atomic_int;
typedef atomic<size_t> atomic_size_t;
struct atomic_flag { bool test(...) const; bool test_and_set(...); void clear(...); };
template <class T> struct future { T get(); void wait() const; };
template <class F, class... More> future<decltype(declval<F>()())> async(F, More...);
template <class T> struct promise { future<T> get_future(); void set_value(...); };
template <class T> struct numeric_limits { static T min(); static T max(); static T lowest(); };
template <class Signature> struct function;
template <class R, class... A> struct function<R(A...)> { template <class F> function(F); R operator()(A...) const; };
struct mutex { void lock(); void unlock(); bool try_lock(); };
struct condition_variable { void notify_one(); void notify_all(); void wait(...); };
struct thread { void join(); void detach(); };

}

namespace testing {
template <class Mock> struct NiceMock : Mock { using Mock::Mock; };
template <class Mock> struct NaggyMock : Mock { using Mock::Mock; };
template <class Mock> struct StrictMock : Mock { using Mock::Mock; };
}
