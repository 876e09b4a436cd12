package kubeapi

import (
	"encoding/json"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	restwatch "k8s.io/client-go/rest/watch"
)

// Lists and watches are in protobuf for a client that prefers it. All else is JSON, which every client accepts.
// https://kubernetes.io/docs/reference/using-api/api-concepts/#protobuf-encoding
var protobufCodec = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)

func (r call) prefersProtobuf() bool {
	first, _, _ := strings.Cut(r.Header.Get("Accept"), ",")
	return first == runtime.ContentTypeProtobuf && r.kind != nodePools // custom resources have no protobuf
}

func replyList(w http.ResponseWriter, r call, page list) error {
	if !r.prefersProtobuf() {
		reply(w, http.StatusOK, page)
		return nil
	}
	typed, err := scheme.Scheme.New(page.GroupVersionKind())
	if err != nil {
		return err
	}
	items := make([]runtime.Object, len(page.Items))
	for i, item := range page.Items {
		items[i] = item
	}
	if err := meta.SetList(typed, items); err != nil {
		return err
	}
	typed.GetObjectKind().SetGroupVersionKind(page.GroupVersionKind())
	*typed.(metav1.ListMetaAccessor).GetListMeta().(*metav1.ListMeta) = page.Metadata
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
	_ = protobufCodec.Encode(typed, w) // It fails only when the client has gone.
	return nil
}

// eventWriter sends one event of a watch. The flush that follows tells of a lost client.
type eventWriter func(watch.EventType, runtime.Object)

func startWatch(w http.ResponseWriter, r call) eventWriter {
	if !r.prefersProtobuf() {
		w.WriteHeader(http.StatusOK)
		out := json.NewEncoder(w)
		return func(action watch.EventType, obj runtime.Object) {
			_ = out.Encode(metav1.WatchEvent{Type: string(action), Object: runtime.RawExtension{Object: obj}})
		}
	}
	w.Header().Set("Content-Type", runtime.ContentTypeProtobuf+";stream=watch")
	w.WriteHeader(http.StatusOK)
	frames := streaming.NewEncoder(protobuf.LengthDelimitedFramer.NewFrameWriter(w), protobuf.NewRawSerializer(scheme.Scheme, scheme.Scheme))
	out := restwatch.NewEncoder(frames, protobufCodec)
	return func(action watch.EventType, obj runtime.Object) {
		_ = out.Encode(&watch.Event{Type: action, Object: obj})
	}
}
