import { fill, h } from "./dom.js";
import { bytes } from "./format.js";
import { actions, choices, dropZone, field, problem } from "./widgets.js";

const MAX_PHOTO_BYTES = 20 * 1024 * 1024;
const PHOTO_TYPES = ["image/jpeg", "image/png", "image/webp", "image/heic", "image/heif"];
const SUN = { full_sun: "Full sun", partial_shade: "Partial shade", full_shade: "Full shade" };
const SOIL = { unknown: "Not sure", clay: "Clay", sandy: "Sandy", loamy: "Loamy", silty: "Silty", rocky: "Rocky" };
const SIZE = { small: "Small", medium: "Medium", large: "Large" };

/** The image removes itself if the browser cannot show its format. Most browsers cannot show HEIC. */
export function picture(photo, signal) {
  const src = URL.createObjectURL(photo);
  signal.addEventListener("abort", () => URL.revokeObjectURL(src));
  return h("img.photo", { src, alt: "Your yard", onerror: (event) => event.target.remove() });
}

export function yardForm({ entered, takesPhotos, signal, onSubmit }) {
  let { photo } = entered;
  const { sun = "full_sun", soil = "unknown", size = "medium" } = entered.conditions ?? {};
  const outlet = h("div");
  const { zone, show } = dropZone("Photo of your yard", [...PHOTO_TYPES, ".heic"].join(), (file) => {
    if (file.type && !PHOTO_TYPES.includes(file.type)) return fill(outlet, problem("Choose a JPEG, PNG, WebP or HEIC photo."));
    if (file.size > MAX_PHOTO_BYTES) return fill(outlet, problem("That photo is over 20 MiB. Choose a smaller one."));
    photo = file;
    refresh();
  });
  const conditions = h("div.stack", choices("Sun", "sun", SUN, sun), choices("Soil", "soil", SOIL, soil), choices("Size", "size", SIZE, size));
  const ways = { photo: "A photo", conditions: "A description" };
  const way = choices("Start from", "way", ways, takesPhotos && !entered.conditions ? "photo" : "conditions");
  const zip = h("input.zip", {
    required: true, inputmode: "numeric", autocomplete: "postal-code", placeholder: "e.g. 22903", value: entered.zipCode,
    pattern: "\\s*\\d{5}(-\\d{4})?\\s*", title: "A US ZIP code, such as 22903",
  });
  const avoidToxic = h("input", { type: "checkbox", checked: entered.avoidToxic });

  function refresh() {
    zone.hidden = form.elements.way.value !== "photo";
    conditions.hidden = !zone.hidden;
    fill(outlet);
    if (photo) show(picture(photo, signal), h("small", `${photo.name} · ${bytes(photo.size)} · `, h("u", "Change")));
    else show(h("strong", "Drop a photo here, or ", h("u", "browse")), h("small", "JPEG, PNG, WebP or HEIC, up to 20 MiB"));
  }

  function onsubmit(event) {
    event.preventDefault();
    if (!zone.hidden && !photo) return fill(outlet, problem("Choose a photo of your yard first."));
    const described = Object.fromEntries(["sun", "soil", "size"].map((name) => [name, form.elements[name].value]));
    fill(outlet);
    onSubmit({ ...(zone.hidden ? { conditions: described } : { photo }), zipCode: zip.value.trim(), avoidToxic: avoidToxic.checked });
  }

  const controls = h(
    "fieldset.card.stack",
    way, zone, conditions,
    field("ZIP code", zip, "sets the hardiness zone"),
    h("label.check", avoidToxic, "Only plants known not to be toxic to people, dogs or cats"),
    outlet,
    actions(h("button.primary", "Find plants")),
    !takesPhotos && h("small", "Photos need Claude, which is not set up here."),
  );
  const form = h("form", { onsubmit }, controls);
  way.hidden = !takesPhotos;
  way.onchange = refresh;
  refresh();
  return { form, controls };
}
