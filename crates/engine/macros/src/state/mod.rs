//! `#[derive(State)]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Path, Result, parse_quote};

#[derive(Default)]
struct Options {
    serde: bool,
    skip: bool,
    cache: bool,
    check: Option<Path>,
    charge: Option<Expr>,
}

fn options(attributes: &[Attribute]) -> Result<Options> {
    let mut options = Options::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("state")) {
        attribute.parse_nested_meta(|meta| {
            match meta.path.require_ident()?.to_string().as_str() {
                "serde" => options.serde = true,
                "skip" => options.skip = true,
                "cache" => options.cache = true,
                "check" => options.check = Some(meta.value()?.parse()?),
                "charge" => (options.skip, options.charge) = (true, Some(meta.value()?.parse()?)),
                _ => return Err(meta.error("expected serde, skip, cache, charge or check")),
            }
            Ok(())
        })?;
    }
    Ok(options)
}

/// The code for one struct or variant.
#[derive(Default)]
struct Parts {
    pattern: TokenStream,
    traced: TokenStream,
    trace: TokenStream,
    save: TokenStream,
    load: TokenStream,
}

fn parts(path: &TokenStream, fields: &Fields) -> Result<Parts> {
    let state = quote!(::montane_vm::State);
    let (mut parts, mut charges) = (Parts::default(), quote!());
    for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        let (options, name, ty) = (options(&field.attrs)?, format_ident!("_field{index}"), &field.ty);
        parts.pattern.extend(quote!(#member: #name,));
        if !options.serde && !options.skip {
            parts.traced.extend(quote!(|| <#ty as #state>::TRACED));
            parts.trace.extend(quote!(#state::trace(#name, _tracer);));
        }
        let (save, load) = if options.skip || options.cache {
            (quote!(), quote!(::std::default::Default::default()))
        } else if options.serde {
            (quote!(_out.serde(#name);), quote!(_input.serde()?))
        } else {
            (quote!(#state::save(#name, _out);), quote!(#state::load(_input)?))
        };
        if let Some(bytes) = &options.charge {
            charges.extend(quote!(_this.#member = ::montane_vm::Charge::new((#bytes)(&_this)).into();));
        }
        parts.save.extend(save);
        parts.load.extend(quote!(#member: #load,));
    }
    let Parts { pattern, load, .. } = &parts;
    let load = quote!({ let mut _this = #path { #load }; #charges _this });
    Ok(Parts { pattern: quote!(#path { #pattern }), load, ..parts })
}

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let state = quote!(::montane_vm::State);
    let (variants, is_enum) = match &input.data {
        Data::Struct(data) => (vec![parts(&quote!(Self), &data.fields)?], false),
        Data::Enum(data) => {
            let each = data.variants.iter().map(|variant| {
                let name = &variant.ident;
                parts(&quote!(Self::#name), &variant.fields)
            });
            (each.collect::<Result<_>>()?, true)
        }
        Data::Union(_) => return Err(Error::new_spanned(input, "a union has no state")),
    };
    let (mut traced, mut trace, mut save, mut load) = (quote!(false), quote!(), quote!(), quote!());
    for (tag, variant) in (0u32..).zip(&variants) {
        let Parts { pattern, trace: trace_fields, save: save_fields, load: load_fields, .. } = variant;
        let save_tag = is_enum.then(|| quote!(#state::save(&#tag, _out);));
        traced.extend(variant.traced.clone());
        trace.extend(quote!(#pattern => { #trace_fields }));
        save.extend(quote!(#pattern => { #save_tag #save_fields }));
        load.extend(if is_enum { quote!(#tag => #load_fields,) } else { load_fields.clone() });
    }
    if is_enum {
        load = quote!(match <u32 as #state>::load(_input)? { #load _ => return Err(_input.invalid("a variant is unknown")) });
    }
    let link = options(&input.attrs)?.check.map(|check| quote!(fn link(&self) -> bool { #check(self) }));

    let mut generics = input.generics.clone();
    generics.type_params_mut().for_each(|parameter| parameter.bounds.push(parse_quote!(#state)));
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    Ok(quote! {
        #[allow(unsafe_code)]
        unsafe impl #parameters #state for #name #arguments #bounds {
            const TRACED: bool = #traced;

            #[inline]
            fn trace(&self, _tracer: &mut ::montane_vm::heap::Tracer) {
                match self { #trace }
            }

            fn save(&self, _out: &mut ::montane_vm::dump::Saver) {
                match self { #save }
            }

            fn load(_input: &mut ::montane_vm::dump::Loader) -> ::montane_vm::dump::LoadResult<Self> {
                Ok(#load)
            }

            #link
        }
    })
}
