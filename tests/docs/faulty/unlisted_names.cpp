// Three public names that the reference lacks, among names that it need not have.
namespace pleat {

template <class T> void unlisted_function(T not_public) {}

template <class T> class view {
 public:
  void unlisted_member();

 private:
  int not_public_;
};

namespace detail {

struct not_public {};

struct loop_directives {
  void unlisted_directive();
};

}  // namespace detail
}  // namespace pleat
