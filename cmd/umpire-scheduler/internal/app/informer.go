package app

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
)

// newCurrentInformer makes an informer whose lists are up to date. By default the first list may come from the cache
// of an API server that lags. A new leader would then miss the last one's writes, and give their room out again.
func newCurrentInformer(
	source cache.ListerWatcher, example runtime.Object, resync time.Duration, indexers cache.Indexers,
) cache.SharedIndexInformer {
	api := cache.ToListerWatcherWithContext(source)
	current := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.ResourceVersion = ""
			return api.ListWithContext(ctx, options)
		},
		WatchFuncWithContext: api.WatchWithContext,
	}
	return cache.NewSharedIndexInformer(current, example, resync, indexers)
}
