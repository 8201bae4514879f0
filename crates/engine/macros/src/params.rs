//! From a Rust signature to the code that binds a Python call to it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Error, Expr, FnArg, Pat, Result, Signature, Type};

/// Removes the attribute `name`, and returns it.
pub fn take_attribute(attributes: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    let position = attributes.iter().position(|attribute| attribute.path().is_ident(name))?;
    Some(attributes.remove(position))
}

fn is_type(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|segment| segment.ident == name))
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Receiver {
    #[default]
    None,
    Instance,
    Class,
}

#[derive(Default)]
pub struct Binding {
    pub receiver: Receiver,
    pub takes_vm: bool,
    /// The constant that describes the parameters.
    pub signature: TokenStream,
    /// Statements that turn `vm`, `def` and `all` into the variables of `arguments`.
    pub prologue: TokenStream,
    pub arguments: Vec<TokenStream>,
}

/// Reads the signature, and strips the attributes of its parameters.
pub fn bind(signature: &mut Signature) -> Result<Binding> {
    let native = quote!(::montane_vm::__private);
    let mut binding = Binding::default();
    let (mut params, mut collect, mut convert) = (Vec::new(), quote!(), quote!());
    let (mut positional_only, mut positional, mut required) = (0u8, 0u8, 0u8);
    let (mut rest, mut kwargs, mut raw) = (false, false, false);

    for input in &mut signature.inputs {
        let FnArg::Typed(input) = input else { return Err(Error::new_spanned(input, "name the receiver `this`")) };
        let Pat::Ident(pattern) = &*input.pat else { return Err(Error::new_spanned(input, "name the parameter")) };
        let name = pattern.ident.unraw().to_string().trim_matches('_').to_owned();
        let mut has = |attribute| take_attribute(&mut input.attrs, attribute).is_some();
        let (named, keyword, is_rest, is_kwargs) = (has("named"), has("keyword"), has("rest"), has("kwargs"));
        let is_first = params.is_empty() && binding.receiver == Receiver::None && !named && !keyword;

        let argument = if name == "vm" {
            binding.takes_vm = true;
            quote!(vm)
        } else if is_first && (name == "this" || name == "cls") {
            binding.receiver = if name == "this" { Receiver::Instance } else { Receiver::Class };
            convert.extend(quote!(let this = #native::FromValue::from_value(vm, this, #native::Site::receiver(def))?;));
            quote!(this)
        } else if is_type(&input.ty, "Args") {
            raw = true;
            quote!(args)
        } else if is_rest {
            rest = true;
            quote!(args.positional().get(usize::from(def.signature.positional)..).unwrap_or_default())
        } else if is_kwargs {
            kwargs = true;
            convert.extend(quote!(let kwargs = def.extra_keywords(args);));
            quote!(kwargs)
        } else {
            let default = take_attribute(&mut input.attrs, "default").map(|it| it.parse_args::<Expr>()).transpose()?;
            let optional = default.is_some() || is_type(&input.ty, "Option") || is_type(&input.ty, "Given");
            let (index, variable) = (params.len(), format_ident!("argument{}", params.len()));
            let site = quote!(#native::Site::parameter(def, #index));
            params.push(quote!(#native::Param { name: #name, required: !#optional }));
            positional += u8::from(!keyword);
            positional_only += u8::from(!keyword && !named);
            required = if optional { required } else { params.len() as u8 };
            if quote!(#input).to_string().split(|c: char| !c.is_alphanumeric()).any(|word| word == "Items") {
                collect.extend(quote! {
                    if let Some(value) = bound[#index] && #native::Items::must_collect(value) {
                        return #native::Items::collect_and_retry(vm, def, all, value);
                    }
                });
            }
            let missing =
                default.map_or_else(|| quote!(#native::FromValue::missing(#site)?), |default| quote!(#default));
            convert.extend(quote! {
                let #variable = match bound[#index] {
                    Some(value) => #native::FromValue::from_value(vm, value, #site)?,
                    None => #missing,
                };
            });
            quote!(#variable)
        };
        binding.arguments.push(argument);
    }

    let split = match binding.receiver {
        Receiver::None => quote!(let args = all;),
        Receiver::Instance => quote!(let (this, args) = def.split_instance(all)?;),
        Receiver::Class => quote!(let (this, args) = def.split_class(all)?;),
    };
    let count = params.len();
    let bound = (!raw).then(|| quote!(let bound = def.bind::<#count>(args, #required, #positional)?;));
    binding.prologue = quote!(#split #bound #collect #convert);
    binding.signature = quote! {
        #native::Signature {
            params: &[#(#params),*],
            positional_only: #positional_only,
            positional: #positional,
            rest: #rest || #raw,
            kwargs: #kwargs || #raw,
        }
    };
    Ok(binding)
}
