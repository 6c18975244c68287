package engine

import "context"

// recordOrigin goes with the first push of each link, since a store may hold back what is put until a
// swap. No note depends on it, so its failure stops nothing.
func (r *round) recordOrigin(ctx context.Context) {
	if r.terms.RecordOrigin == nil || r.link == r.originSent {
		return
	}
	r.originSent = r.link
	if err := r.terms.RecordOrigin(ctx, r.link); err != nil && ctx.Err() == nil {
		r.Log.Warn("cannot record the project's origin or name in the store", "error", err)
	}
}
