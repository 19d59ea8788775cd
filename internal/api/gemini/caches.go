package gemini

import (
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

// farAhead is when every cache expires, so that no verdict depends on the clock.
const farAhead = `"2100-01-01T00:00:00Z"`

var errNoCache = wire.Error{Status: http.StatusForbidden, Message: "CachedContent not found (or permission denied)"}

// cacheIndex names the object that lists the caches' names.
const cacheIndex = "cachedContents"

func createCache(c *api.Call) error {
	if !c.Body.Get("model").Given() {
		return errors.New("the cache names no model")
	}
	content, err := api.DecodeRequest(Codec, api.Route{}, []byte(c.Body.Raw()))
	if err != nil {
		return err
	}
	content.System, content.Tools = api.Unplaced(content.System, content.Tools)
	id, collection := c.NewID("", 16), cacheIndex
	if at := strings.Index(c.URL.Path, "projects/"); at >= 0 {
		collection = strings.TrimSuffix(c.URL.Path[at:], "/")
	}
	c.Raw(`{"name":`).Str(collection + "/" + id).Key("model").Raw(c.Body.Get("model").Raw()).Key("displayName").Str(c.Body.Get("displayName").Str())
	c.Key("createTime").Str(api.CreatedText).Key("updateTime").Str(api.CreatedText).Key("expireTime").Raw(farAhead)
	c.Raw(`,"usageMetadata":{"totalTokenCount":`).Int(api.Tokens(len(content.Body))).Raw("}}")
	c.Use(id, true, func(o *api.Object) { o.JSON, o.Request = string(c.Buf), content })
	c.Use(cacheIndex, true, func(o *api.Object) { o.Items = append(o.Items, id) })
	return nil
}

func listCaches(c *api.Call) error {
	var ids []string
	c.Use(cacheIndex, false, func(o *api.Object) { ids = slices.Clone(o.Items) })
	c.Raw(`{"cachedContents":[`)
	for _, id := range ids {
		c.Use(id, false, func(o *api.Object) {
			if !o.Deleted {
				c.Next().Raw(o.JSON)
			}
		})
	}
	c.Raw("]}")
	return nil
}

// cached returns an answer about the cache that a path names.
func cached(answer func(*api.Call, *api.Object)) func(*api.Call) error {
	return func(c *api.Call) (err error) {
		err = new(errNoCache)
		c.Use(c.IDs[0], false, func(o *api.Object) {
			if !o.Deleted {
				answer(c, o)
				err = nil
			}
		})
		return err
	}
}

func describeCache(c *api.Call, o *api.Object) {
	if expiry := c.Body.Get("expireTime"); expiry.Given() {
		o.JSON = api.WithMember(o.JSON, "expireTime", expiry.Raw())
	}
	c.Raw(o.JSON)
}

func deleteCache(c *api.Call, o *api.Object) {
	o.Deleted, o.Request = true, nil
	c.Raw("{}")
}

// recall gives a request the system text, tools and choice of the cache that it
// names. A cache that this run did not create is assumed to exist.
func recall(store *api.Store, req *wire.Request) (failure *wire.Error) {
	if req.CacheName == "" {
		return nil
	}
	store.Use(path.Base(req.CacheName), false, func(o *api.Object) {
		if o.Deleted {
			failure = new(errNoCache)
		} else if held := o.Request; held != nil && len(req.System)+len(req.Tools) == 0 && req.Choice.At == 0 {
			req.System, req.Tools, req.Choice = held.System, held.Tools, wire.Choice{Mode: held.Choice.Mode, Names: held.Choice.Names}
		}
	})
	return failure
}
